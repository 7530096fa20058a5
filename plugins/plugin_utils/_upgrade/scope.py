"""Which hosts an upgrade takes, and whether it may start at all. Only the surveys are needed for that."""

import re
from dataclasses import dataclass
from typing import Any

from ...module_utils._hostlist import fold
from ...module_utils._layout import WRITTEN
from ...module_utils._slurm import fault
from ...module_utils._upgrade.nodes import REASON
from ...module_utils._versions import release_of
from .._edits import edited_files
from .._refusal import Verdict, by_message
from .._settings import Settings
from .._surveys import Surveys
from . import releases
from .journal import Journal
from .options import Options

_SERVERS = {"controller": "slurmctld", "database": "slurmdbd"}
_MORE_THAN_A_NODE = frozenset({*_SERVERS, "login", "rest"})


@dataclass(frozen=True)
class Scope:
    options: Options
    wanted: str
    # The upgrade that this run takes up again; else an empty one.
    journal: Journal
    hosts: list[str]
    # Nodes that Slurm has down. Those that are in `hosts` are tried, and stop nothing if they fail.
    down: set[str]
    # Nodes that an interrupted run has left drained.
    held: set[str]
    absent: list[str]
    warnings: list[str]

    @property
    def release(self) -> str:
        return release_of(self.wanted)


def make_scope(settings: Settings, surveys: Surveys, options: Options, silent: dict[str, str]) -> Scope:
    """`silent` says of each host that has no part in the run why not."""
    verdict, last = Verdict(settings.consent), Journal.of(surveys)
    journal = last if last.is_open else Journal()
    down = {host for host in settings.hosts if _is_down(settings, surveys, journal, host, host in silent)}
    present = [host for host in settings.hosts if host not in silent]
    hosts = [host for host in present if surveys.of[host]["manifest"]["services"] or surveys.of[host]["version"]]

    _check_versions(settings, surveys, journal, [host for host in hosts if host not in down], verdict)
    verdict.raise_if_refused()
    if missing := by_message((host, why) for host, why in silent.items() if host not in down):
        verdict.errors += [
            *missing,
            "An upgrade needs every host but the nodes that Slurm has down. To go on without a node: "
            "scontrol update NodeName=NAME State=DOWN Reason=unreachable",
        ]
    working = [host for host in present if host not in down]
    if journal.is_open:
        _check_edits(surveys, working, verdict)
    else:
        _check_order(settings, surveys, working, verdict)
    verdict.raise_if_refused()
    bare = set(present) - set(hosts)
    warnings = [f"{fold(bare)}: Slurm is not installed; site.yml will install the new one."] if bare else []
    if outside := set(surveys.live_nodes) - {host.node_name for host in settings.having("compute")}:
        warnings.append(f"{fold(outside)}: not in the inventory, so yours to upgrade once the controllers are.")
    held = {host for host in hosts if _is_held(surveys.live_nodes.get(settings.hosts[host].node_name))}
    return Scope(options, str(settings.version), journal, hosts, down, held, sorted(silent), warnings)


def _is_held(node: dict[str, Any] | None) -> bool:
    return bool(node and node["reason"] == REASON)


def _is_down(settings: Settings, surveys: Surveys, journal: Journal, name: str, is_silent: bool) -> bool:
    host = settings.hosts[name]
    if "compute" not in host.roles or host.roles & _MORE_THAN_A_NODE:
        return False
    if not surveys.live_nodes:
        # No dead node may keep an interrupted upgrade from starting slurmctld again.
        return name in journal.skipped or (is_silent and journal.is_open)
    # One that Slurm does not know has never answered.
    node = surveys.live_nodes.get(host.node_name)
    if not node or re.search(r"\bDOWN|POWERED_DOWN|FUTURE", node["state"]):
        return True
    # A node that this very upgrade has broken must go on stopping it. So must one that a restart has not heard from.
    return fault(node) is not None and not _is_held(node) and (name in journal.skipped or not journal.is_open)


def _check_versions(settings: Settings, surveys: Surveys, journal: Journal, hosts: list[str], verdict: Verdict) -> None:
    running = surveys.controller["version"] or journal.old
    if not running:
        verdict.errors.append(f"Slurm is not installed on {settings.controller}. Run site.yml, which installs it.")
    elif not settings.version:
        example = journal.wanted or release_of(running)
        verdict.errors.append(
            f"slurm_version is not set; the controller has {running}. Set it to the Slurm to move to. "
            f'"{example}" stands for the newest packages of that release.'
        )
    elif (release := release_of(settings.version)) not in releases.RELEASES:
        verdict.errors.append(f"slurm_version is {settings.version!r}, but Slurm has no release {release}.")
    elif objection := releases.objection(release_of(running), release):
        verdict.errors.append(f"slurm_version is {settings.version}, and the controller has {running}. {objection}")
        verdict.errors += [f"To finish the upgrade that is half done: {journal.command}"] * journal.is_open
    elif not surveys.controller["manifest"]["services"]:
        verdict.errors.append("This collection has not set this cluster up. Run hpcops.slurm.adopt and site.yml first.")
    else:
        versions = ((host, surveys.of[host]["version"]) for host in hosts)
        verdict.errors += by_message(
            (host, f"it has Slurm {version}. {objection}")
            for host, version in versions
            if version and (objection := releases.objection(release_of(version), release))
        )


def _check_order(settings: Settings, surveys: Surveys, hosts: list[str], verdict: Verdict) -> None:
    """Every daemon is about to restart, so what it will read must be what has been checked."""
    found = [] if surveys.live_nodes else [(settings.controller, "slurmctld does not answer")]
    for host in hosts:
        survey = surveys.of[host]
        found += [
            (host, f"{daemon} is not running")
            for role, daemon in _SERVERS.items()
            if role in settings.hosts[host].roles and not survey["services"][daemon]["active"]
        ]
        found += [(host, f"{path} is not as site.yml wrote it") for path in edited_files(survey)]
        found += [(host, f"{daemon} has not read its files") for daemon in survey["manifest"]["pending"]]
    if found:
        running = release_of(surveys.controller["version"])
        verdict.errors += [*by_message(found), f"Run site.yml first, with -e slurm_version={running}."]


def _check_edits(surveys: Surveys, hosts: list[str], verdict: Verdict) -> None:
    """site.yml cannot run until the upgrade is done, so an edit by hand may be the only way on."""
    edits = [(host, path) for host in hosts for path in edited_files(surveys.of[host], during_upgrade=True)]
    lines = by_message(
        (host, f"{path} has been edited, and a restart would put that to use unchecked. Put back {WRITTEN}{path}.")
        for host, path in edits
    )
    verdict.harm(["unrehearsed:" + host for host, __ in edits], "\n".join(lines))
