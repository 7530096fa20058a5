"""Bring a running host's sshd to the request."""

from typing import Any, Dict, Optional

from .._commands import HostError
from . import jobs, probe, sshd, state, trial
from .sshd import SSHD, has_gate


def preview(request: Optional[Dict[str, Any]]) -> Dict[str, Any]:
    if request:
        state.check_host(request)
    return _changed(sshd.current(), state.wanted(request))


def change(request: Optional[Dict[str, Any]], node: Optional[str], seconds: int) -> Dict[str, Any]:
    """Given `node`, wait for its jobs whose owners the gate would shut out."""
    trial.undo()
    result = preview(request)
    if not result["changed"]:
        return result
    if not request:
        sshd.write(state.wanted(None))
        return result
    waits_for = jobs.unadoptable(node) if node and not has_gate(sshd.current()) else []
    if waits_for:
        return {"changed": False, "waits_for": waits_for}
    try:
        trial.begin(state.wanted(request), seconds)
        probe.prove_module()
    except (HostError, OSError):
        trial.undo()
        raise
    return dict(result, on_trial=True)


def _changed(before: str, after: str) -> Dict[str, Any]:
    shown = {"before": before, "after": after}
    diff = {side: text.encode(errors="replace").decode() for side, text in shown.items()}
    return {"changed": before != after, "diff": [dict(diff, before_header=SSHD, after_header=SSHD)]}
