"""Conditions on the hosts under which no run may go on."""

import re
from pathlib import PurePosixPath

from ..module_utils._hostlist import fold
from ..module_utils._layout import SLURM_CONF
from ..module_utils._versions import is_within, release_of
from ._changes import Change
from ._config_files import ConfigFiles
from ._firewall.plan import check_firewalls
from ._refusal import Verdict, by_message
from ._settings import Settings
from ._surveys import Surveys, has_foreign_config, has_run_slurmdbd

# munge refuses credentials from 300 s; a clock that is this far out is not being kept.
MOST_SKEW_SECONDS = 120
_SHARED_FOLDERS = re.compile(
    r"/+(etc|home|mnt|opt|root|run|srv|tmp|usr|var|etc/slurm|usr/local|var/(cache|lib|local|log|run|spool|tmp))/*"
)
PATH_KEYS = ("StateSaveLocation", "SlurmdSpoolDir", "SlurmctldLogFile", "SlurmdLogFile", "SlurmSchedLogFile")


def check_clocks(surveys: Surveys, verdict: Verdict) -> None:
    """Each survey bounds its host's offset from the control node, so a slow connection is no false alarm."""
    earliest, latest = surveys.controller["clock_offset"]
    for host, survey in surveys.of.items():
        ahead, behind = survey["clock_offset"][0] - latest, earliest - survey["clock_offset"][1]
        if max(ahead, behind) > MOST_SKEW_SECONDS:
            side = f"{ahead:.0f} s ahead of" if ahead > behind else f"{behind:.0f} s behind"
            verdict.errors.append(
                f"{host}: the clock is {side} the controller's, and munge needs them to agree. "
                "Run chrony or another NTP client."
            )


def check_systems(settings: Settings, surveys: Surveys, verdict: Verdict) -> None:
    verdict.errors += by_message(
        (host, f"munged would not start, because {survey['munge_problem']}")
        for host, survey in surveys.of.items()
        if survey["munge_problem"]
    )
    check_firewalls(settings, surveys, verdict)


def check_versions(settings: Settings, surveys: Surveys, verdict: Verdict) -> None:
    running = surveys.controller["version"]
    if running and settings.version and not is_within(running, settings.version):
        verdict.errors.append(
            f"slurm_version is {settings.version}, but the controller has {running}, and this playbook never "
            "changes an installed Slurm. Run hpcops.slurm.upgrade to move the cluster there, or remove it."
        )
    verdict.errors += by_message(
        (
            host,
            f"Slurm {survey['version']} is newer than the controller's {running}, which cannot talk to it.",
        )
        for host, survey in surveys.of.items()
        if running
        and survey["version"]
        and release_of(survey["version"]) > release_of(running)
        # slurmdbd may be ahead.
        and not settings.hosts[host].roles.isdisjoint({"controller", "compute", "login", "rest", "metrics"})
    )


def check_paths(settings: Settings, files: ConfigFiles, verdict: Verdict) -> None:
    """These paths get an owner, and are written into unit files. An adopted cluster's shared folders keep theirs."""
    is_adopted = bool(settings.adopted.files)
    for key in PATH_KEYS:
        entry, is_folder = files.keys.get(key.lower()), not key.endswith("File")
        if not entry:
            if is_folder:
                verdict.errors.append(
                    f"slurm_config.{key} is null, but the cluster needs one; name a folder or remove it."
                )
        elif not re.fullmatch(r"(/+[\w.+@%-]+)+/*", entry.value) or "/.." in entry.value:
            verdict.errors.append(
                f"{entry.origin} is {entry.value!r}; make it an absolute path with no spaces or wildcards."
            )
        elif re.match(r"/+(dev|proc|sys)/", entry.value):
            verdict.errors.append(f"{entry.origin} is {entry.value!r}; name a real path, or for no log make it null.")
        elif is_folder and not is_adopted and _SHARED_FOLDERS.fullmatch(entry.value):
            verdict.errors.append(
                f"{entry.origin} is {entry.value!r}, which others use too; name a folder of Slurm's own below it."
            )
    if not is_adopted and _is_spool_in_state(settings, files):
        spool = files.value("SlurmdSpoolDir")
        verdict.errors.append(
            f"SlurmdSpoolDir ({spool}) lies in StateSaveLocation, which only slurmctld may enter, and "
            f"{settings.controller} runs both daemons. Give them separate folders in slurm_config."
        )


def has_shared_folder(settings: Settings, files: ConfigFiles) -> bool:
    shared = any(_SHARED_FOLDERS.fullmatch(files.value(key) or "") for key in PATH_KEYS[:2])
    return shared or _is_spool_in_state(settings, files)


def _is_spool_in_state(settings: Settings, files: ConfigFiles) -> bool:
    state, spool = (PurePosixPath(files.value(key) or key) for key in PATH_KEYS[:2])
    return any("compute" in host.roles for host in settings.having("controller")) and spool.is_relative_to(state)


def check_leavers(settings: Settings, surveys: Surveys, verdict: Verdict) -> None:
    """No rehearsal would see the loss of a slurmd whose node stays defined."""
    verdict.errors += by_message(
        (
            name,
            "it has left slurm_compute, so its slurmd would stop, but slurm_nodes still defines it. Remove it there.",
        )
        for name, survey in surveys.of.items()
        if "slurmd" in survey["manifest"]["services"]
        and "compute" not in settings.hosts[name].roles
        and settings.hosts[name].node_name in settings.nodes
    )


def check_state(surveys: Surveys, files: ConfigFiles, verdict: Verdict) -> None:
    folder, name = files.value("StateSaveLocation") or "", (files.value("ClusterName") or "").lower()
    owner = surveys.controller["controller"]["state"].get(folder)
    if folder and owner is None and surveys.established:
        verdict.harm(
            ["empty_state:" + folder],
            f"This cluster has run before, but {folder} (StateSaveLocation) on {surveys.controller_name} holds no "
            "state. Starting there would lose the queue and kill all running jobs. Mount or restore it.",
        )
    elif owner and owner != name:
        verdict.errors.append(
            f"ClusterName is {name}, but the state in {folder} belongs to the cluster {owner}, so slurmctld would "
            f"not start. Set slurm_config.ClusterName to {owner} or, to rename it, remove {folder}/clustername first."
        )


def check_database(settings: Settings, surveys: Surveys, changes: list[Change], verdict: Verdict) -> None:
    hosts = settings.orders["database"]
    if not hosts:
        return
    if surveys.of.keys().isdisjoint(hosts) and (not surveys.established or relies_on_database(changes)):
        verdict.errors.append(f"slurmdbd must be up before slurmctld uses it, but {fold(hosts)} did not answer.")
    survey = surveys.of.get(hosts[0])
    if survey and surveys.has_accounting and settings.control.has_own_mariadb and not has_run_slurmdbd(survey):
        verdict.harm(
            ["empty_database:" + hosts[0]],
            f"This cluster has accounting, but slurmdbd has never run on {hosts[0]}. It would start on an empty "
            "database, with no history and no accounts. Restore a backup there with hpcops.slurm.restore.",
        )


def relies_on_database(changes: list[Change]) -> bool:
    return any(change.key.startswith(("accountingstorage", "authtype", "authinfo", "slurmuser")) for change in changes)


def check_ownership(settings: Settings, surveys: Surveys, verdict: Verdict) -> None:
    """Replace no config that someone else made, unless told to. Consent for a controller covers its cluster."""
    hosts = [host for host in surveys.members if has_foreign_config(surveys.of[host])]
    if has_foreign_config(surveys.controller):
        hosts = [surveys.controller_name]
    hosts = [host for host in hosts if not settings.adopted.covers(surveys.of[host])]
    settings.adopted.check(verdict)
    verdict.harm(
        ["replace_config:" + host for host in hosts],
        f"{SLURM_CONF} on {fold(hosts)} was not written by this collection, and would be replaced. "
        + ("It, or a file that goes with it, is not as adopt read it. " if settings.adopted.files else "")
        + "hpcops.slurm.adopt turns it into variables; with the option below, --check --diff shows what still differs.",
    )
