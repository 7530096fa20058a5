"""The account and the secrets, which must be the same on every host."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from ..module_utils._hostlist import fold
from ..module_utils._layout import SECRETS, SLURMDBD_CONF
from ._control_keys import secrets_needed
from ._refusal import Verdict
from ._secrets import PASSWORD, TITLES
from ._settings import Settings
from ._surveys import Surveys, has_foreign_config, has_run_slurmdbd, is_member

# Debian's own choice, which is free on the other systems too.
DEFAULT_UID = 64030
# What slurm.conf says where each key is in use.
_KINDS = {"munge_key": "munge", "auth_key": "/slurm", "jwt_key": "jwt"}


@dataclass(frozen=True)
class KeySource:
    # None for a key that is yet to be made.
    digest: str | None
    # The host to copy it from, unless it is supplied or new.
    host: str | None = None
    path: str | None = None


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


def choose_keys(settings: Settings, surveys: Surveys, verdict: Verdict) -> dict[str, KeySource]:
    """For each secret the one that is supplied, else the one in use, else a new one."""
    return {
        name: _choose_password(settings, surveys, verdict)
        if name == PASSWORD
        else _choose_key(name, settings, surveys, verdict)
        for name in secrets_needed(settings)
    }


def _choose_key(name: str, settings: Settings, surveys: Surveys, verdict: Verdict) -> KeySource:
    in_use, supplied, title = _key_in_use(SECRETS[name], surveys), settings.supplied_keys.get(name), TITLES[name]
    before = surveys.keys_in_use
    kinds = " ".join([before.get("authtype", "auth/munge"), before.get("credtype", ""), before.get("authalttypes", "")])
    was_used = _KINDS[name] in kinds
    if supplied:
        if surveys.established and was_used and in_use and in_use.digest != supplied:
            effect = (
                "Every token would stop working"
                if name == "jwt_key"
                else "Jobs that end while the hosts' keys differ get stuck"
            )
            verdict.harm(
                [f"{name}:{supplied[:8]}"],
                f"The {title} that you supply is not the one that the cluster uses. {effect}, so replace it with "
                "hpcops.slurm.rotate_keys, or supply the key in use.",
            )
        return KeySource(supplied)
    if in_use:
        return in_use
    nodes = {host.name for host in settings.having("compute")} - {settings.controller}
    has_run = surveys.established or any(surveys.controller["controller"]["state"].values())
    # A lost JWT key costs only tokens, which no daemon could check any more.
    if name != "jwt_key" and ((was_used and has_run) or (nodes and nodes.isdisjoint(surveys.of) and not before)):
        verdict.harm(
            [name + ":new"],
            f"No host that answered has the cluster's {title}, and those that did not may be using one. "
            f"Bring a compute node up, or supply the key in slurm_{name}.",
        )
    return KeySource(None)


def _choose_password(settings: Settings, surveys: Surveys, verdict: Verdict) -> KeySource:
    if supplied := settings.supplied_keys.get(PASSWORD):
        return KeySource(supplied)
    answered = {host: surveys.of[host] for host in settings.orders["database"] if host in surveys.of}
    for host, survey in answered.items():
        if has_run_slurmdbd(survey) and (found := survey["database"]["password"]):
            is_included = (survey["files"][SECRETS[PASSWORD]] or {}).get("digest") == found
            return KeySource(found, host, SECRETS[PASSWORD] if is_included else SLURMDBD_CONF)
    if answered and not settings.control.has_own_mariadb:
        verdict.errors.append("slurmdbd_config.StorageHost names an external database; set slurm_database_password.")
    return KeySource(None)


def _key_in_use(path: str, surveys: Surveys) -> KeySource | None:
    """A package makes a random key on each host, so hosts that never joined have no say."""
    held = {host: key["digest"] for host, survey in surveys.of.items() if (key := survey["files"].get(path))}
    recorded = {host: survey["manifest"]["files"].get(path) for host, survey in surveys.of.items()}
    name, controller = surveys.controller_name, surveys.controller
    has_run = is_member(controller) or (
        has_foreign_config(controller) and any(controller["controller"]["state"].values())
    )
    if name in held and has_run and (recorded[name] == held[name] or not any(recorded.values())):
        return KeySource(held[name], name, path)
    # The controller's key is lost or altered: take that of most of our hosts or, if there are none, of any members.
    members = [host for host in held if is_member(surveys.of[host])]
    voters = [host for host in members if recorded[host]] or members
    votes = Counter(held[host] for host in voters)
    host = max(voters, default=None, key=lambda voter: (votes[held[voter]], held[voter] == recorded[voter]))
    return KeySource(held[host], host, path) if host else None
