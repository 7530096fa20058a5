"""What stands in the way of slurm_ssh_adopt, found before anything is changed."""

from dataclasses import asdict
from typing import Any

from ...module_utils._access.sshd import SSHD
from ...module_utils._hostlist import fold
from ...module_utils._layout import digest, dumps
from .._discovery import Survey
from .._refusal import Verdict, by_message
from .._settings import Settings
from .settings import VARIABLE


def request_of(settings: Settings) -> dict[str, Any] | None:
    return settings.access.request(settings.cgroups) if settings.access else None


def for_record(settings: Settings) -> dict[str, str]:
    """With this in the cluster's record, --limit cannot change the settings behind the backs of other nodes."""
    return {SSHD: digest(dumps(asdict(settings.access)).encode())} if settings.access else {}


def is_gated(settings: Settings, host: str) -> bool:
    return bool(settings.access and settings.access.covers(settings.hosts[host].roles))


def check(settings: Settings, surveys: dict[str, Survey], verdict: Verdict) -> None:
    if not settings.access:
        return
    if not settings.cgroups:
        verdict.warnings.append(
            f"With slurm_cgroups false, {VARIABLE} refuses users who have no job, but confines and ends no login."
        )
    if shared := [host.name for host in settings.having("compute") if not is_gated(settings, host.name)]:
        verdict.warnings.append(
            f"{fold(shared)}: SSH stays open to all on a node that is a login or controller host too. "
            f"To close it, set {VARIABLE}.on_shared_hosts."
        )
    found = {host: survey["access"] for host, survey in surveys.items() if is_gated(settings, host)}
    verdict.warnings += by_message((host, note) for host, state in found.items() for note in state["notes"])
    # Once these settings are in force, one odd node fails by itself, and holds up no other change.
    if not any(state["in_order"] for state in found.values()):
        verdict.errors += by_message((host, state["objection"]) for host, state in found.items() if state["objection"])
