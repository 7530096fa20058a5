"""A status as one screen, however large the cluster is."""

import re
from collections.abc import Callable
from typing import Any

from ..module_utils._usage import WHOLE_CLUSTER
from ._status import Status

WIDTH = 110
_LABEL_WIDTH = 16
_HOSTS_WIDTH = 44
_NAME_WIDTH = 24
_MOST_PARTITIONS = 12
_CONTROLLER = {
    "up": "slurmctld answers",
    "started": "slurmctld was started",
    "standby": "slurmctld stands by",
    "down": "slurmctld does not answer",
    "unknown": "could not be asked",
}


def screen(status: Status) -> list[str]:
    unreachable = status["unreachable"]
    drift = _entries(status["drift"], 4, lambda entry: entry["what"])
    lines = [
        *_section("Controller", [f"{one['host']}: {_CONTROLLER[one['state']]}" for one in status["controllers"]]),
        *_section("Slurm", _entries(status["versions"], 4, lambda entry: entry["version"] or "not installed")),
    ]
    if status["partitions"] is not None:
        lines += ["", *_table(status["partitions"]), ""]
        lines += _section("Out of service", _entries(status["out_of_service"], 8, _state_and_reason))
    lines += _section("Not as planned", ["unknown: " + status["no_plan"]] if status["no_plan"] else drift)
    lines += _section("Unreachable", [_hosts(unreachable, WIDTH - _LABEL_WIDTH)] if unreachable["count"] else [])
    if status["unread"]:
        lines += _section("Survey failed", _entries(status["unread"], 2, lambda entry: entry["error"]))
    return lines


def _state_and_reason(entry: dict[str, Any]) -> str:
    return str(entry["state"] + (f" ({entry['reason']})" if entry["reason"] else ""))


def _section(label: str, lines: list[str]) -> list[str]:
    # A reason may hold anything, and must not move the cursor.
    plain = [re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", line) for line in lines or ["none"]]
    return [_cut(f"{'' if index else label:{_LABEL_WIDTH}}{line}", WIDTH) for index, line in enumerate(plain)]


def _entries(entries: list[dict[str, Any]], most: int, words: Callable[[dict[str, Any]], str]) -> list[str]:
    shown = entries if len(entries) <= most else entries[: most - 1]
    lines = [f"{_hosts(entry, _HOSTS_WIDTH)}: {words(entry)}" for entry in shown]
    if rest := entries[len(shown) :]:
        lines.append(f"... and {sum(entry['count'] for entry in rest)} more hosts, in {len(rest)} groups")
    return lines


def _hosts(entry: dict[str, Any], width: int) -> str:
    hosts, ending = str(entry["hosts"]), f"... ({entry['count']} hosts)"
    if len(hosts) <= width:
        return hosts
    start = hosts[: width - len(ending)]
    return (start[: start.rfind(",") + 1] or start) + ending


def _table(partitions: dict[str, Any]) -> list[str]:
    whole = partitions[WHOLE_CLUSTER]
    names = [name for name in partitions if name != WHOLE_CLUSTER]
    largest = set(sorted(names, key=lambda name: -partitions[name]["cores"]["total"])[:_MOST_PARTITIONS])

    def row(name: str) -> list[str]:
        cores, gpus = partitions[name]["cores"], partitions[name]["gpus"]
        numbers = [partitions[name]["nodes"]["total"], *(cores[key] for key in ("total", "allocated", "idle", "other"))]
        return [_cut(name, _NAME_WIDTH), *map(str, numbers), f"{gpus['allocated']}/{gpus['total']}"]

    rows = [["Partition", "Nodes", "Cores", "Allocated", "Idle", "Other", "GPUs in use"]]
    rows += [row(name) for name in (*names, WHOLE_CLUSTER) if name in largest or name == WHOLE_CLUSTER]
    if not whole["gpus"]["total"]:
        rows = [cells[:-1] for cells in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name.ljust(max(widths[0], _LABEL_WIDTH - 2)), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]
    if len(names) > len(largest):
        lines.insert(-1, f"... and {len(names) - len(largest)} smaller")
    return lines


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
