"""The account and the munge key, which must be the same on every host."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from ..module_utils._hostlist import fold
from ..module_utils._layout import MUNGE_KEY
from ._refusal import Verdict
from ._settings import Settings
from ._surveys import Surveys, has_foreign_config, is_member

# Debian's own choice, which is free on the other systems too.
DEFAULT_UID = 64030


@dataclass(frozen=True)
class KeySource:
    # None for a key that is yet to be made.
    digest: str | None
    # The host to copy it from, unless it is supplied or new.
    host: str | None = None


def choose_account(settings: Settings, surveys: Surveys, verdict: Verdict) -> dict[str, Any]:
    name = settings.user["name"]
    found = {host: survey["account"] for host, survey in surveys.of.items() if survey["account"]}
    model = found.get(settings.controller) or next(iter(found.values()), {"uid": DEFAULT_UID, "gid": DEFAULT_UID})
    uid = settings.user.get("uid", model["uid"])
    account = {"uid": uid, "gid": model["gid"] if found else uid} | settings.user
    for kind in ("uid", "gid") if "gid" in settings.user else ("uid",):
        hosts: dict[int, list[str]] = {}
        for host, existing in found.items():
            hosts.setdefault(existing[kind], []).append(host)
        if set(hosts) - {account[kind]}:
            stated = f", and slurm_user.{kind} is {account[kind]}" if kind in settings.user else ""
            listing = "; ".join(f"{number} on {fold(names)}" for number, names in sorted(hosts.items()))
            verdict.errors.append(
                f"The account {name} has the {kind.upper()} {listing}{stated}. Slurm needs one {kind.upper()} "
                f"everywhere: renumber the odd ones and their files yourself, or remove the account where it is unused."
            )
    from_directory = [host for host, existing in found.items() if not existing["local"]]
    if from_directory and (lacking := set(surveys.of) - set(found)):
        verdict.errors.append(
            f"The account {name} comes from a directory such as LDAP on {fold(from_directory)}, but is unknown on "
            f"{fold(lacking)}. Join those hosts to the directory; a local account would shadow it."
        )
    return account


def choose_key(settings: Settings, surveys: Surveys, has_state: bool, verdict: Verdict) -> KeySource:
    """The key that is supplied, else the one in use, else a new one."""
    in_use = _key_in_use(surveys)
    if settings.supplied_key:
        if surveys.established and in_use and in_use.digest != settings.supplied_key:
            verdict.harm(
                ["munge_key:" + settings.supplied_key[:8]],
                "The munge key that you supply is not the one that the cluster uses. Jobs that end while the hosts' "
                "keys differ get stuck, so drain the cluster first, or supply the key in use.",
            )
        return KeySource(settings.supplied_key)
    if in_use:
        return in_use
    nodes = {host.name for host in settings.having("compute")} - {settings.controller}
    if surveys.established or has_state or (nodes and nodes.isdisjoint(surveys.of)):
        verdict.harm(
            ["munge_key:new"],
            "No host that answered has the cluster's munge key, and those that did not may be using one. "
            "Bring a compute node up, or supply the key in slurm_munge_key.",
        )
    return KeySource(None)


def _key_in_use(surveys: Surveys) -> KeySource | None:
    """A package makes a random key on each host, so hosts that never joined have no say."""
    held = {host: key["digest"] for host, survey in surveys.of.items() if (key := survey["files"][MUNGE_KEY])}
    recorded = {host: survey["manifest"]["files"].get(MUNGE_KEY) for host, survey in surveys.of.items()}
    name, controller = surveys.controller_name, surveys.controller
    has_run = is_member(controller) or (
        has_foreign_config(controller) and any(controller["controller"]["state"].values())
    )
    if name in held and has_run and (recorded[name] == held[name] or not any(recorded.values())):
        return KeySource(held[name], name)
    # The controller's key is lost or altered: take that of most of our hosts or, if there are none, of any members.
    members = [host for host in held if is_member(surveys.of[host])]
    voters = [host for host in members if recorded[host]] or members
    votes = Counter(held[host] for host in voters)
    host = max(voters, default=None, key=lambda voter: (votes[held[voter]], held[voter] == recorded[voter]))
    return KeySource(held[host], host) if host else None
