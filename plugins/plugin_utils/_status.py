"""The state of a cluster as plain data, which is also the JSON that the status playbook writes."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

from ..module_utils import _usage
from ..module_utils._client import IN_CHARGE, STANDING_BY
from ..module_utils._hostlist import fold
from ..module_utils._slurm import fault
from ._run import DONE, UNREACHABLE, Outcome

FORMAT = 1
Status = dict[str, Any]
Nodes = Mapping[str, Mapping[str, Any]]


def make_status(
    controller: str,
    surveys: Mapping[str, Outcome],
    nodes: Nodes | None,
    drift: Mapping[str, str],
    refusal: str | None = None,
    others: Iterable[str] = (),
) -> Status:
    """`nodes` is None if slurmctld does not answer, and `refusal` says why there is no plan to compare with."""
    answered = {host: outcome.results[0] for host, outcome in surveys.items() if outcome.status == DONE}
    usage = {name: _usage.Node(*node["usage"]) for name, node in (nodes or {}).items() if node["usage"]}
    unreachable = [host for host, outcome in surveys.items() if outcome.status == UNREACHABLE]
    unread = {host: outcome.message for host, outcome in surveys.items() if outcome.status not in (DONE, UNREACHABLE)}
    state = "up" if nodes is not None else "down" if controller in answered else "unknown"
    status = {
        "format": FORMAT,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "controllers": [{"host": controller, "state": state}, *(_other(host, controller, answered) for host in others)],
        "versions": _grouped(["version"], ((host, [survey["version"]]) for host, survey in answered.items())),
        "partitions": None if nodes is None else _partitions(list(usage.values())),
        "out_of_service": _grouped(["state", "reason"], _out_of_service(nodes or {}, usage)),
        "drift": _grouped(["what"], ((host, [what]) for host, what in drift.items())),
        "no_plan": refusal,
        "unreachable": {"hosts": fold(unreachable), "count": len(unreachable)},
        "unread": _grouped(["error"], ((host, [message]) for host, message in unread.items())),
    }
    return status | {"problems": _problems(status)}


def _other(host: str, lead: str, answered: Mapping[str, Any]) -> dict[str, str]:
    """A further controller, as the lead's survey saw it."""
    if host not in answered or lead not in answered:
        return {"host": host, "state": "unknown"}
    seen = answered[lead]["controller"]["controllers"].get(answered[host]["hostname"])
    return {"host": host, "state": "standby" if seen == STANDING_BY else "up" if seen == IN_CHARGE else "down"}


def _partitions(nodes: list[_usage.Node]) -> dict[str, Any]:
    cores, gpus, states = _usage.core_states(nodes), _usage.gpu_states(nodes), _usage.node_states(nodes)
    return {name: {"cores": cores[name], "gpus": gpus[name], "nodes": states[name]} for name in cores}


def _out_of_service(nodes: Nodes, usage: Mapping[str, _usage.Node]) -> Iterable[tuple[str, list[str]]]:
    for name, node in nodes.items():
        state, why = usage[name].state if name in usage else None, fault(dict(node))
        if state in ("drained", "draining"):
            # Slurm itself drains a node that registers with less than its definition.
            yield name, ["invalid" if "INVAL" in node["state"] else state, node["reason"]]
        elif state == "down":
            yield name, [state, node["reason"] or why or ""]
        elif state and state != "powered_down" and why and "POWERING_UP" not in node["state"]:
            yield name, ["unresponsive", why]


def _grouped(keys: list[str], items: Iterable[tuple[str, list[Any]]]) -> list[dict[str, Any]]:
    """One entry for all the hosts that have the same values, the largest first."""
    groups: dict[tuple[Any, ...], list[str]] = {}
    for host, values in items:
        groups.setdefault(tuple(values), []).append(host)
    entries: list[dict[str, Any]] = [
        dict(zip(keys, values, strict=True), hosts=fold(hosts), count=len(hosts)) for values, hosts in groups.items()
    ]
    return sorted(entries, key=lambda entry: (-entry["count"], entry["hosts"]))


def _problems(status: Status) -> dict[str, str]:
    """Each kind of problem that the cluster has, in a few words."""

    def total(entries: Iterable[dict[str, Any]]) -> int:
        return sum(entry["count"] for entry in entries)

    drained = total(entry for entry in status["out_of_service"] if entry["state"].startswith("drain"))
    counted = {
        "down": (total(status["out_of_service"]) - drained, "node", "down"),
        "drained": (drained, "node", "drained"),
        "drift": (total(status["drift"]), "host", "not as planned"),
        "unreachable": (total([status["unreachable"], *status["unread"]]), "host", "not read"),
    }
    problems = {}
    if any(controller["state"] not in ("up", "standby") for controller in status["controllers"]):
        problems["controller"] = "no answer from slurmctld"
    for kind, (number, noun, what) in counted.items():
        if number:
            problems[kind] = f"{number} {noun}{'s' * (number != 1)} {what}"
    if status["no_plan"]:
        problems["drift"] = "no plan to compare with"
    return problems
