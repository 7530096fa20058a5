"""collectd's part in a run. It comes after the cluster is unlocked, so it can neither hold up nor undo a change."""

from typing import Any

from ..module_utils._collectd_state import request_digest
from ..module_utils._hostlist import fold
from ._metrics import request
from ._refusal import by_message
from ._run import DONE, Run
from ._settings import Settings


def request_for(settings: Settings, host: str) -> dict[str, Any] | None:
    return request(settings.metrics) if "metrics" in settings.hosts[host].roles else None


def metrics_due(run: Run) -> list[str]:
    """The hosts whose collectd is not as it should be, those that have left the group among them."""
    settings, surveys = run.get("settings"), run.get("surveys").of
    return [
        host
        for host in run.hosts_of("survey")
        if host in surveys and surveys[host]["metrics"] != request_digest(request_for(settings, host))
    ]


def metrics_notes(run: Run) -> list[str]:
    done = {host: outcome for host, outcome in run.outcomes("metrics").items() if outcome.status == DONE}
    return by_message((host, note) for host, outcome in done.items() for note in outcome.results[0].get("notes", []))


def metrics_failure(run: Run) -> list[str]:
    failed = {host: outcome.message for host, outcome in run.outcomes("metrics").items() if outcome.status != DONE}
    heading = f"collectd could not be set up on {fold(failed)}. Slurm is not affected."
    return [heading, *by_message(failed.items())] if failed else []
