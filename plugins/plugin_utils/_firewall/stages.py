"""Ports open before any daemon changes, and close only once the change is verified."""

from typing import Any

from .._parts import Call
from .._run import DONE


def hosts(progress: Any, stage: str) -> list[str]:
    if progress.refusal or not (planned := progress.plan.calls["firewall." + stage]):
        return []
    if stage == "open" or progress.check_mode:
        return list(planned)
    verified = progress.run.get("outcomes/verify", progress.controller)
    if not verified or verified.status != DONE or progress.is_harmed:
        return []
    return [host for host in planned if host not in progress.troubles]


def calls(progress: Any, stage: str, host: str) -> list[Call]:
    return [] if progress.check_mode else [Call("host_firewall", progress.run.get("calls/firewall." + stage, host))]
