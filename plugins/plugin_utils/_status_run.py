"""The status of the cluster as a run leaves it, from what the run has seen."""

from typing import Any

from ..module_utils._layout import HOME
from ._firewall.plan import CLOSE, OPEN
from ._metrics_run import metrics_due
from ._planning import latest_surveys
from ._run import DONE, UNREACHABLE, Run
from ._status import Nodes, Status, make_status
from ._work import STAGES


def status_of(run: Run, nodes: Nodes | None) -> Status:
    surveys = latest_surveys(run)
    for stage in STAGES:
        surveys.update({host: ended for host, ended in run.outcomes(stage).items() if ended.status == UNREACHABLE})
    refusal = run.get("refusal")
    lead, controllers = run.get("run")["controller"], run.get("run")["controllers"]
    others = [host for host in controllers if host != lead]
    status = make_status(lead, surveys, nodes, {} if refusal else _drift(run), refusal, others)
    return _after_starts(status, run)


def _after_starts(status: Status, run: Run) -> Status:
    """A controller that this run has started was surveyed before that."""
    for other in status["controllers"][1:]:
        outcome = None if run.get("run")["check_mode"] else run.get("outcomes/nodes", other["host"])
        if outcome and outcome.status == DONE:
            other["state"] = "started"
    return status


def surveyed_nodes(run: Run) -> Nodes | None:
    outcome = latest_surveys(run)[run.get("run")["controller"]]
    return outcome.results[0]["controller"]["nodes"] if outcome.status == DONE else None


def _drift(run: Run) -> dict[str, str]:
    """What the plan has for each host, less what this run has done and not taken back."""
    calls, surveys = run.get("plan").calls, run.get("surveys").of
    check_mode = run.get("run")["check_mode"]
    undone = {*run.hosts_of("restore"), *run.hosts_of("restore_controller")}

    def is_done(stage: str, host: str) -> bool:
        outcome = None if check_mode else run.get("outcomes/" + stage, host)
        return bool(outcome and outcome.status == DONE and host not in undone)

    found: dict[str, list[str]] = {host: ["the Lua SPANK plugin"] for host in calls["plugin"]}
    found.update({host: ["packages are missing"] for host in calls["install"]})
    for stage in STAGES:
        for host, call in calls[stage].items():
            if not is_done(stage, host) and host not in calls["install"]:
                found.setdefault(host, []).extend(_differences(call, surveys[host]))
    for host, lost in run.get("cluster").lost_gpus.items():
        found.setdefault(host, []).insert(0, lost)
    for host in (host for stage in (OPEN, CLOSE) for host in calls[stage] if not is_done(stage, host)):
        found.setdefault(host, []).append("firewalld's ports")
    for host in metrics_due(run):
        if not is_done("metrics", host):
            found.setdefault(host, []).append("collectd")
    return {host: ", ".join(dict.fromkeys(items)) or "the record of the cluster" for host, items in found.items()}


def _differences(call: dict[str, Any], survey: dict[str, Any]) -> list[str]:
    paths = [entry["path"] for entry in (*call["files"], *call["places"])] + call["remove"]
    items = [path for path in paths if not path.startswith(HOME + "/")]
    for name in (service["name"] for service in call["services"]):
        state = survey["services"][name]
        if not state["active"] or not state["enabled"]:
            items.append(f"{name} is {'not enabled' if state['active'] else 'stopped'}")
        elif survey["manifest"]["pending"].get(name):
            items.append(f"{name} has not read its files")
    return items + [f"{name} is no longer wanted" for name in call["retire"]]
