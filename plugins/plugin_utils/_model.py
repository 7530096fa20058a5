"""The cluster as it should be, worked out once from the settings and the surveys."""

import re
from dataclasses import dataclass, replace
from typing import Any

from ..module_utils._client import name_of
from ..module_utils._layout import CONFIG_FOLDER, SLURMDBD_CONF
from ..module_utils._platforms import DISTRIBUTION_SLURM
from ..module_utils._versions import OLDEST_RELEASE, UNKNOWN_RELEASE, release_of, traits
from . import _guards, _lua_checks, _spank_supply
from ._access.checks import check as check_access
from ._adoption.takeover import with_includes
from ._changes import RELOAD, RESTART, Change, Meaning, actions_for, changes_between
from ._checks import Doubt, check_config, check_hosts
from ._config_files import ConfigFiles, Site, config_files
from ._control_roles import control_for_roles
from ._discovery import Node, Record, discover
from ._extras import checks as extra_checks
from ._extras import declarations
from ._failover.lead import check_controllers
from ._firewall.ports import needs_srun_range
from ._gpus.lines import assumed_gpus, slurmd_drop_in
from ._gpus.record import Gpus
from ._gpus.review import check_busy_nodes, review_gpus
from ._harms import Harm, unseen_harms
from ._identity import KeySource, choose_account, choose_keys
from ._node_lines import check_outside_nodes, define_nodes, number
from ._refusal import Verdict
from ._servers import arrange, assumed_servers
from ._settings import Settings
from ._surveys import Surveys

_SLURMD_TIMEOUT = 300
# Stands in for hardware where no host is asked: large enough for any reservation of cores or memory.
_ANY_NODE = Node((512, 2, 256, 1), 1 << 24)


@dataclass(frozen=True)
class Cluster:
    release: str
    account: dict[str, Any]
    keys: dict[str, KeySource]
    record: Record
    unseen: list[str]
    # Host -> what has become of its GPUs.
    lost_gpus: dict[str, str]
    # The texts that roles may deploy, by name; None for one that is not wanted.
    sources: dict[str, str | None]
    changes: list[Change]
    doubts: list[Doubt]
    # These are harms only if the rehearsal finds jobs.
    harms: list[Harm]
    warnings: list[str]
    # The seconds for which a slurmd may be away, well within those after which Slurm would end its jobs.
    longest_pause: int
    # What the roles' declarations and templates read.
    for_roles: dict[str, Any]


def build_cluster(settings: Settings, surveys: Surveys) -> Cluster:
    verdict = Verdict(settings.consent)
    controller = surveys.controller
    release = _release(settings, surveys, verdict)
    known = Record.of(surveys.memory["record"])
    gpus = review_gpus(settings, surveys, known, verdict)
    record = replace(discover(settings, surveys.of, known, verdict), gpus=gpus.nodes)
    servers = arrange(settings, surveys, known, record, verdict)
    nodes, unseen = define_nodes(settings, record)
    # Every supported distribution builds Slurm with PMIx, which is the best guess before it is installed.
    has_pmix = "mpi_pmix" in controller["plugins"] or not controller["version"]
    absent = [*unseen, *(settings.retirement.nodes if settings.retirement else ())]
    walled = needs_srun_range(settings, surveys.of, surveys.keys_in_use)
    site = Site(release, servers.controllers, has_pmix, nodes, absent, gpus.nodes, servers.databases, walled)
    files = config_files(settings, site)
    changes, harms = _changes(surveys, files)
    if changes:
        check_busy_nodes(settings, surveys, gpus.lacking, verdict)
    harms += extra_checks.harms(changes)
    index, actions = surveys.memory.get("extras", {}), actions_for(changes, release)
    # These two care for little in slurm.conf, and slurmrestd reads it only as it starts.
    actions["sackd"] = [RESTART] if RESTART in actions["slurmd"] else []
    actions["slurmrestd"] = [RESTART] if RESTART in actions["slurmd"] + actions["slurmctld"] else []

    _guards.check_clocks(surveys, verdict)
    _guards.check_versions(settings, surveys, verdict)
    _guards.check_systems(settings, surveys, verdict)
    check_outside_nodes(settings, verdict)
    _guards.check_paths(settings, files, verdict)
    _guards.check_leavers(settings, surveys, verdict)
    _guards.check_ownership(settings, surveys, verdict)
    for harm in harms:
        if not harm.only_with_jobs:
            verdict.harm([harm.consent], harm.message)
    _guards.check_state(surveys, files, verdict)
    account = choose_account(settings, surveys, verdict)
    keys = choose_keys(settings, surveys, verdict)
    keys |= {path: KeySource(secret.digest) for path, secret in settings.extras.files.secrets.items()}
    check_controllers(settings, surveys, [name_of(host) for host in files.controllers], verdict)
    _guards.check_database(settings, surveys, changes, verdict)
    doubts = check_config(files, None if release == UNKNOWN_RELEASE else release, verdict)
    _lua_checks.check(settings, None if release == UNKNOWN_RELEASE else release, verdict, hosts_follow=True)
    check_hosts(settings, surveys, files, nodes, release, changes, verdict)
    extra_checks.check(settings, files, release, verdict, surveys)
    _spank_supply.check(settings, surveys.of, verdict)
    check_access(settings, surveys.of, verdict)
    if not nodes:
        verdict.errors.append("No compute node has ever answered, so there is nothing to put in slurm.conf.")
    # The tables are derived from the very releases that distributions package.
    if verdict.errors or (not controller["version"] and _uses_distribution(settings, surveys)):
        verdict.errors += [doubt.message for doubt in doubts]
    verdict.raise_if_refused()
    return Cluster(
        release=release,
        account=account,
        keys=keys,
        record=record,
        unseen=unseen,
        lost_gpus=gpus.lacking,
        sources=sources_of(settings, files, gpus.nodes, index),
        changes=changes,
        doubts=doubts,
        harms=[harm for harm in harms if harm.only_with_jobs],
        warnings=verdict.warnings,
        longest_pause=max(1, (number(files.keys, "slurmdtimeout", 0) or _SLURMD_TIMEOUT) // 3),
        for_roles=told_to_roles(settings, surveys, files, actions, release, index),
    )


def sources_of(
    settings: Settings, files: ConfigFiles, gpus: dict[str, Gpus], index: dict[str, Any]
) -> dict[str, str | None]:
    return (
        {_name(path): text or None for path, text in files.texts.items()}
        | {"gpu_devices": slurmd_drop_in(settings, gpus)}
        | declarations.script_texts(settings.extras, index)
        | settings.policy.texts()
        | settings.spank_lua.texts()
    )


def told_to_roles(
    settings: Settings,
    surveys: Surveys,
    files: ConfigFiles,
    actions: dict[str, list[str]],
    release: str,
    index: dict[str, Any],
) -> dict[str, Any]:
    return (
        _for_roles(settings, files, actions, release)
        | control_for_roles(settings, surveys, files, release)
        | {
            "scripts": declarations.secrets(settings.extras, settings.user["name"])
            + declarations.scripts(settings.extras, index),
            "config_files": [
                file
                for file in declarations.config(settings.extras, files, index, actions)
                if file["path"] != SLURMDBD_CONF
            ],
        }
    )


def assumed_files(settings: Settings, release: str | None = None) -> ConfigFiles:
    """With no host at hand. The release defaults to that of slurm_version."""
    release = release or release_of(settings.version or "")
    nodes, __ = define_nodes(settings, Record({host.node_name: _ANY_NODE for host in settings.having("compute")}))
    servers = assumed_servers(settings)
    site = Site(release, servers.controllers, False, nodes, [], assumed_gpus(settings), servers.databases)
    return config_files(settings, site)


def check_offline(settings: Settings) -> list[str]:
    """Judge the variables with no host at hand, and return the warnings."""
    verdict = Verdict()
    release = release_of(settings.version or "")
    files = assumed_files(settings, release)
    settings.adopted.check(verdict)
    check_outside_nodes(settings, verdict)
    _guards.check_paths(settings, files, verdict)
    doubts = check_config(files, release if settings.version else None, verdict)
    _lua_checks.check(settings, release if settings.version else None, verdict, hosts_follow=False)
    extra_checks.check(settings, files, release, verdict)
    verdict.errors += [doubt.message for doubt in doubts]
    verdict.raise_if_refused()
    return verdict.warnings


def cluster_release(settings: Settings, surveys: Surveys) -> str:
    assumed = (
        DISTRIBUTION_SLURM.get(surveys.controller["platform"], "") if _uses_distribution(settings, surveys) else ""
    )
    return release_of(cluster_version(surveys) or settings.version or assumed)


def _release(settings: Settings, surveys: Surveys, verdict: Verdict) -> str:
    controller, release = surveys.controller, cluster_release(settings, surveys)
    if release < OLDEST_RELEASE:
        verdict.errors.append(
            f"{settings.controller} {'has' if controller['version'] else 'would get'} Slurm {release}, but "
            f"{OLDEST_RELEASE} or later is needed. Name a repository in slurm_repository, or add a slurm_builder host."
        )
        verdict.raise_if_refused()
    return release


def _uses_distribution(settings: Settings, surveys: Surveys) -> bool:
    return not settings.repository and not (settings.builders and surveys.controller["family"] == "el")


def cluster_version(surveys: Surveys) -> str | None:
    """The controller's package version or, if it has been reinstalled, the newest that a member runs."""
    members = [version for host in surveys.members if (version := surveys.of[host]["version"])]
    newest = max(members, default=None, key=lambda version: [int(part) for part in re.findall(r"\d+", version)])
    return str(surveys.controller["version"] or newest or "") or None


def _changes(surveys: Surveys, files: ConfigFiles) -> tuple[list[Change], list[Harm]]:
    """A daemon may be running the file on disk, or the one that we wrote before someone edited it."""
    on_disk, applied = surveys.memory["texts"], surveys.memory["applied"]
    if not surveys.established or not (on_disk["slurm.conf"] or applied):
        return [], []
    new: dict[str, str | None] = dict.fromkeys(on_disk) | {_name(path): text for path, text in files.texts.items()}
    # A file that we neither wrote nor want is left alone.
    ours = {_name(path) for path in surveys.controller["manifest"]["files"]}
    new = {name: text for name, text in new.items() if (text or name in ours) and name != "slurmdbd.conf"}
    on_disk = with_includes(surveys.memory, new)
    edited = Meaning.of(on_disk["slurm.conf"]).keys if on_disk["slurm.conf"] != applied else {}
    texts = [on_disk["slurm.conf"]] if "clustername" in edited or not applied else []
    baselines = [on_disk | {"slurm.conf": text} for text in (*texts, applied) if text]
    changes = list(dict.fromkeys(change for old in baselines for change in changes_between(old, new)))
    if not changes:
        return [], []
    written, wanted = Meaning.of(applied).keys or edited, Meaning.of(new["slurm.conf"])
    return changes, list(dict.fromkeys(unseen_harms(written, wanted) + unseen_harms(written | edited, wanted)))


def _name(path: str) -> str:
    return path.removeprefix(CONFIG_FOLDER + "/")


def _for_roles(settings: Settings, files: ConfigFiles, actions: dict[str, list[str]], release: str) -> dict[str, Any]:
    node_action = RELOAD if traits(release).reexecutes else RESTART
    return {
        "user": settings.user["name"],
        "paths": {key: files.value(key) for key in _guards.PATH_KEYS},
        "folder_kind": "parent" if _guards.has_shared_folder(settings, files) else "folder",
        "policy": settings.policy.for_role(),
        "spank_plugins": [{"name": plugin.name, "line": plugin.line} for plugin in settings.spank_plugins],
        "spank_lua": settings.spank_lua.declared(node_action),
        "ssh_adopt": bool(settings.access),
        "config_actions": actions,
        "node_action": node_action,
    }
