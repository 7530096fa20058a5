"""Decide which hosts take part in a rotation, and whether it is safe to start."""

import re
from dataclasses import dataclass, replace
from typing import Any

from ...module_utils._hostlist import fold
from ...module_utils._layout import SECRETS
from ...module_utils._slurm import fault
from ...module_utils._versions import release_of, traits
from .._edits import edited_files
from .._refusal import Refusal, Verdict, by_message
from .._secrets import TITLES
from .._settings import Settings
from .._surveys import Surveys, is_member
from .._unfinished import unfinished
from .options import RotationOptions

_AWAY = re.compile(r"\b(DOWN|POWERED_DOWN|FUTURE)\b")
_FIRST_WITH_KEY_SETS = "24.05"
# Armed hosts ask slurmctld for the moment, together no more often than this.
_LOOKS_PER_SECOND = 200
_PATIENCE_SECONDS = 1800


@dataclass(frozen=True)
class Rotation:
    name: str
    # Host -> "lead" or "standby" for a controller, else "".
    roles: dict[str, str]
    skipped: list[str]
    # None for a key that is yet to be made.
    digest: str | None
    is_resumed: bool
    # Whether a host has the new key in use already, so that there is no way back.
    has_begun: bool
    reexecutes: bool
    # What an armed host needs to know; only munge's key is switched at one moment.
    orders: dict[str, Any] | None
    # The nodes that must be in order afterwards.
    expected: list[str]

    def brief(self) -> "Rotation":
        """Each host's task reads this, so it names no host but the controllers."""
        return replace(self, roles={host: role for host, role in self.roles.items() if role}, skipped=[], expected=[])


def plan_rotation(
    options: RotationOptions, settings: Settings, surveys: Surveys, run_id: str, verdict: Verdict
) -> Rotation | None:
    """None if the key that is supplied is in use already."""
    note, lead = unfinished(surveys), surveys.controller
    name = _choose(options, note, lead["manifest"]["files"])
    path, release = SECRETS[name], release_of(lead["version"])
    old, new = lead["manifest"]["files"][path], note.get("digest") or settings.supplied_keys.get(name)
    if new == old and not note:
        return None
    held = {host: (survey["files"].get(path) or {}).get("digest") for host, survey in surveys.of.items()}
    roles = {
        host: "lead" if host == surveys.controller_name else "standby" * ("controller" in settings.hosts[host].roles)
        for host, survey in surveys.of.items()
        if path in survey["manifest"]["files"]
    }
    has_begun = bool(note) and new in held.values()
    skipped = _check_absent(name, settings, surveys, has_begun, verdict)
    if not has_begun:
        _check_running(name, surveys, roles, verdict)
    # site.yml could not mend these while a rotation is half done.
    if not note:
        _check_deployed(name, surveys, {host: held[host] == old for host in roles}, verdict)
    if name == "auth_key" and release < _FIRST_WITH_KEY_SETS:
        verdict.errors.append(
            f"Slurm {release} takes one auth/slurm key at a time, so running jobs would be cut off. "
            f"Upgrade to {_FIRST_WITH_KEY_SETS} or later first."
        )
    orders = None
    if name == "munge_key":
        orders = {
            "id": run_id,
            "interval": max(1.0, len(roles) / _LOOKS_PER_SECOND),
            "margin": options.margin,
            "patience": _PATIENCE_SECONDS + len(roles),
        }
        _check_clocks(surveys, list(roles), options.margin, verdict)
    nodes = {host.node_name for host in settings.having("compute") if host.name in roles}
    expected = [node for node, found in surveys.live_nodes.items() if node in nodes and not fault(found)]
    return Rotation(name, roles, skipped, new, bool(note), has_begun, traits(release).reexecutes, orders, expected)


def _choose(options: RotationOptions, note: dict[str, Any], deployed: dict[str, str]) -> str:
    usual = "auth_key" if SECRETS["auth_key"] in deployed else "munge_key"
    name = str(options.key or note.get("key") or usual)
    if note and note["key"] != name:
        raise Refusal(
            f"The rotation of the {TITLES[note['key']]} is half done. Finish it first: leave the key unnamed."
        )
    if SECRETS[name] not in deployed:
        raise Refusal(f"site.yml has given this cluster no {TITLES[name]}, so there is none to replace.")
    return name


def _check_absent(name: str, settings: Settings, surveys: Surveys, has_begun: bool, verdict: Verdict) -> list[str]:
    """Return the hosts that are left for the next site.yml."""
    servers = {"controller", "database"}
    absent = [host for host in settings.hosts.values() if host.name not in surveys.of]
    absent = [host for host in absent if name != "jwt_key" or host.roles & servers]
    away = {node for node, found in surveys.live_nodes.items() if _AWAY.search(found["state"])}
    if has_begun and not surveys.live_nodes:
        # Nobody can say which nodes are down, and none may keep slurmctld stopped. All in service have had the key.
        away = {host.node_name for host in absent}
    skipped = [
        host.name for host in absent if "compute" in host.roles and host.node_name in away and not host.roles & servers
    ]
    if needed := {host.name for host in absent} - set(skipped):
        verdict.errors.append(
            f"{fold(needed)} did not answer, or --limit leaves it out, so it would keep the old key. Bring it back "
            "or, for a compute node, set it down first: scontrol update NodeName=NAME State=DOWN Reason=WHY"
        )
    strangers = set(surveys.live_nodes) - away - {host.node_name for host in settings.having("compute")}
    if strangers and name != "jwt_key":
        verdict.errors.append(
            f"The nodes {fold(strangers)} are in service but not in the inventory, so they would keep the old key. "
            "Put them in slurm_compute, or set them down."
        )
    return skipped


def _check_running(name: str, surveys: Surveys, roles: dict[str, str], verdict: Verdict) -> None:
    verdict.errors += by_message(
        (host, f"{unit} is not running. Start it first.")
        for host, role in roles.items()
        for unit in ["slurmctld"] * bool(role) + ["munge"] * (name == "munge_key")
        if not surveys.of[host]["services"][unit]["active"]
    )
    if surveys.controller["controller"]["nodes"] is None:
        verdict.errors.append(f"slurmctld on {surveys.controller_name} does not answer. Mend that first.")


def _check_deployed(name: str, surveys: Surveys, has_key: dict[str, bool], verdict: Verdict) -> None:
    problems = []
    for host, survey in surveys.of.items():
        if not has_key.get(host, True):
            problems.append((host, f"its {TITLES[name]} is not the cluster's"))
        elif host not in has_key and name != "jwt_key" and is_member(survey):
            problems.append((host, f"its {TITLES[name]} did not come from site.yml"))
        elif edited := edited_files(survey):
            problems.append((host, f"{edited[0]} has been edited, and a restart would put that to use unchecked"))
        elif survey["manifest"]["pending"]:
            problems.append((host, "a change is half applied"))
    verdict.errors += [line + ". Run site.yml first." for line in by_message(problems)]


def _check_clocks(surveys: Surveys, hosts: list[str], margin: int, verdict: Verdict) -> None:
    """A survey only bounds its host's clock, so this finds those that are surely apart."""
    ahead = max(hosts, key=lambda host: surveys.of[host]["clock_offset"][0])
    behind = min(hosts, key=lambda host: surveys.of[host]["clock_offset"][1])
    apart = surveys.of[ahead]["clock_offset"][0] - surveys.of[behind]["clock_offset"][1]
    if apart > margin / 2:
        verdict.errors.append(
            f"The clock of {ahead} is at least {apart:.1f} s ahead of that of {behind}, but the hosts must switch "
            "keys together. Run chrony or another NTP client."
        )
