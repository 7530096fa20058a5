"""The read plugin that collectd's Python runs."""

import sys
import time
from typing import Any, Dict, List

from . import _usage
from ._commands import NOT_FOUND, TIMED_OUT, HostError, run

# collectd may ignore SIGCHLD, or reap every child for its exec plugin. Python then takes any exit status for 0, and
# resetting the signal would break that plugin. So a shell of our own waits for the command and prints its status.
_WITH_STATUS = 'timeout --kill-after=1 "$@"; printf "\\n%d" "$?"'
_KILLED = 137
# collectd would cut a longer name short, and so merge a partition's states.
_LONGEST_NAME = 127


def ask(command: List[str], seconds: float) -> str:
    result = run(["sh", "-c", _WITH_STATUS, "sh", f"{seconds:g}", *command], timeout=seconds + 5)
    text, __, status = result.stdout.rpartition("\n")
    if status == "0":
        return text
    why = {
        str(NOT_FOUND): "is not installed",
        **dict.fromkeys(map(str, (TIMED_OUT, _KILLED)), f"got no answer in {seconds:g} s; slurmctld is down or slow"),
    }.get(status, "failed")
    # scontrol prints some of its errors on standard output.
    said = result.stderr or (text if why == "failed" else "")
    last_words = " ".join(said.strip().splitlines()[-2:])[-300:]
    raise HostError(f"{command[0]} {why}" + (f" ({last_words})" if last_words else ""))


class Reader:
    def __init__(self, collectd: Any) -> None:
        self._collectd = collectd
        self._options: Dict[str, Any] = {"host": "slurm", "interval": 30, "timeout": 10, "jobs": True}
        self._failing = False

    def configure(self, block: Any) -> None:
        for option in block.children:
            if option.key.lower() not in self._options or len(option.values) != 1:
                raise ValueError(f"core_states takes Host, Interval, Timeout and Jobs, not {option.key}")
            self._options[option.key.lower()] = option.values[0]
        self._collectd.register_read(self.read, self._options["interval"], name="core_states")

    def read(self) -> None:
        """Raises nothing: collectd would double the wait after each failure, up to a day."""
        now, seconds = time.time(), self._options["timeout"]
        lost = "values"
        try:
            nodes = list(_usage.read_nodes(ask(_usage.LIST_NODES, seconds)).values())
            if not any(node.partitions for node in nodes):
                raise HostError("scontrol lists no node that is in a partition")
            self._send("core_states", _usage.core_states(nodes), now)
            self._send("gpu_states", _usage.gpu_states(nodes), now)
            self._send("node_states", _usage.node_states(nodes), now)
            lost = "job counts"
            if self._options["jobs"]:
                self._send("job_states", _usage.job_states(ask(_usage.LIST_JOBS, seconds), nodes), now)
        except (HostError, OSError, ValueError) as error:
            self._collectd.error(f"core_states: no {lost} sent: {error}")
            self._failing = True
        else:
            if self._failing:
                self._collectd.notice("core_states: Slurm answers again")
            self._failing = False

    def _send(self, plugin: str, counts: _usage.Counts, now: float) -> None:
        values = self._collectd.Values(
            host=self._options["host"], plugin=plugin, type="gauge", time=now, interval=self._options["interval"]
        )
        for partition, states in counts.items():
            if len(f"{partition}-{max(states, key=len)}".encode()) > _LONGEST_NAME:
                self._collectd.warning(f"{plugin}: the partition {partition} is left out, as its name is too long")
                continue
            for state, number in states.items():
                values.dispatch(type_instance=f"{partition}-{state}", values=[number])


if "collectd" in sys.modules:
    sys.modules["collectd"].register_config(Reader(sys.modules["collectd"]).configure, name=__name__)
