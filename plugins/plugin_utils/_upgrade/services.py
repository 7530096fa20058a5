"""A host's daemons, as the host's module takes them."""

from typing import Any

from ...module_utils._client import values_in
from .._run import Run


def note(run: Run) -> None:
    """Once for the run, so that each host's task reads little."""
    config = values_in(run.get("surveys").memory["texts"]["slurm.conf"] or "")
    logs = {name: ["", *config(name + "LogFile")][-1] for name in ("slurmctld", "slurmd")}
    run.put("upgrade/services", (logs, next(iter(run.get("settings").control.rest_listen), None)))


def slurmctld(run: Run, is_primary: bool) -> dict[str, Any]:
    log = run.get("upgrade/services")[0]["slurmctld"]
    return {"name": "slurmctld", "log": log, "stage": "controller" if is_primary else "nodes"}


def dependants(run: Run) -> list[dict[str, Any]]:
    """Those that need a controller of their own release. slurmrestd's options may be site.yml's to change."""
    logs, listen = run.get("upgrade/services")
    return [
        {"name": "slurmd", "log": logs["slurmd"]},
        {"name": "sackd"},
        {"name": "slurmrestd", "listen": listen, "may_fail": True},
    ]
