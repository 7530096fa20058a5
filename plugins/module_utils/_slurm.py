"""Ask the live slurmctld, and tell it things."""

import re
import time
from typing import Any, Dict, Iterable, List, Optional

from . import _systemd
from ._client import IN_CHARGE, Controllers, UnnamedFile
from ._commands import TIMED_OUT, HostError, Result, must, run
from ._hostlist import fold
from ._layout import APPLIED_CONF, SLURM_CONF
from ._usage import LIST_NODES, read_nodes

_NODE_FIELDS = re.compile(
    r"^NodeName=(\S+) .*? State=(\S+) .*? SlurmdStartTime=(\S+)(?:.*? Reason=(.*?) \[\S+@\S+\])?", re.M
)
_PARTITION_FIELDS = re.compile(r"^PartitionName=(\S+) .* State=(\S+)", re.M)
_SLURMS_REASONS = re.compile("Not responding|Node unexpectedly rebooted|ResumeTimeout|reboot |NO NETWORK", re.I)
# POWERED_DOWN is not among them: such a node takes jobs.
_OUT_OF_SERVICE = re.compile(r"\b(DRAIN|DOWN|FAIL|INVAL)")
_PING_SECONDS = 10
_ROUTE_SECONDS = 60
_LONGEST_ARGUMENT = 100000
_NODES_PER_SECOND_OF_PAUSE = 10000

Nodes = Dict[str, Dict[str, Any]]


class Controller:
    def __init__(self, config: str = SLURM_CONF) -> None:
        self._env = {"SLURM_CONF": config, "SLURM_TIME_FORMAT": "%s"}
        self._controllers = Controllers(config)
        self._route: Optional[UnnamedFile] = None

    @classmethod
    def reachable(cls) -> Optional["Controller"]:
        """The controller, if it answers, even while slurm.conf is broken by a hand edit."""
        return next((found for found in map(cls, (SLURM_CONF, APPLIED_CONF)) if found.answers()), None)

    @classmethod
    def running(cls) -> Optional["Controller"]:
        """The same, without the long wait for one that is stopped."""
        return cls.reachable() if _systemd.is_active("slurmctld") else None

    def answers(self) -> bool:
        """Whether a controller is in charge. Of several, later commands then go to that one alone."""
        controllers = self._controllers
        if len(controllers.hosts) < 2:
            return " is UP" in run(["scontrol", "ping"], timeout=15, env=self._env).stdout
        for host in sorted(controllers.hosts, key=lambda host: host != controllers.own):
            if controllers.state(host) == IN_CHARGE:
                self._route = controllers.only(host, _ROUTE_SECONDS)
                self._env["SLURM_CONF"] = self._route.path
                return True
        return False

    def reconfigure(self) -> Result:
        return run(["scontrol", "reconfigure"], timeout=600, env=self._env)

    def nodes(self) -> Nodes:
        return parse_nodes(self._scontrol(*LIST_NODES[1:]))

    def nodes_with_usage(self) -> Nodes:
        """For the plan and the status screen. The loops that poll do without, as it doubles the parsing."""
        listing = self._scontrol(*LIST_NODES[1:])
        usage = {name: list(node) for name, node in read_nodes(listing).items()}
        return {name: dict(node, usage=usage.get(name)) for name, node in parse_nodes(listing).items()}

    def partitions(self) -> Dict[str, str]:
        """Each partition's state."""
        return dict(_PARTITION_FIELDS.findall(self._scontrol("--all", "--oneliner", "show", "partitions")))

    def set_partitions(self, states: Dict[str, str]) -> None:
        for name, state in self.partitions().items() if states else ():
            if states.get(name, state) != state:
                self._scontrol("update", "PartitionName=" + name, "State=" + states[name])

    def drain(self, names: List[str], reason: str) -> None:
        """Drain nodes, but leave the reason of any that is already out of service."""
        self.take_out(in_service(names, self.nodes()) if names else [], reason)

    def take_out(self, names: List[str], reason: str) -> None:
        """Drain nodes, over any reason that they have."""
        self._update(names, "State=DRAIN", "Reason=" + reason)

    def hold(self, jobs: List[int]) -> None:
        """Owners may release them. One that runs is held if it is requeued; one that has ended is no error."""
        result = run(["scontrol", "uhold", ",".join(map(str, jobs))], timeout=120, env=self._env)
        if result.rc == TIMED_OUT or re.search("Unable to contact|timed out|Zero Bytes", result.output):
            raise HostError("jobs that may have run already could not be held: " + result.output[-300:])

    def keep_down(self) -> None:
        """Drain the nodes that an administrator set down, which a reconfigure would return to service."""
        reasons: Dict[str, List[str]] = {}
        for name, node in self.nodes().items():
            flags = node["state"].rstrip("*").split("+")
            if (
                "DOWN" in flags
                and "DRAIN" not in flags
                and node["reason"]
                and not _SLURMS_REASONS.match(node["reason"])
            ):
                reasons.setdefault(node["reason"], []).append(name)
        for reason, names in reasons.items():
            self.take_out(names, reason)

    def undrain(self, names: List[str], before: Nodes) -> None:
        """Slurm then counts the nodes as not responding until it has pinged them, so wait for that."""
        if not names:
            return
        self._update(names, "State=UNDRAIN")
        deadline = time.monotonic() + _PING_SECONDS
        while True:
            nodes = self.nodes()
            if time.monotonic() > deadline or all(fault(before[name]) or not fault(nodes[name]) for name in names):
                return
            # A listing holds up the very registrations that are awaited.
            time.sleep(0.1 + len(nodes) / _NODES_PER_SECOND_OF_PAUSE)

    def _update(self, names: List[str], *settings: str) -> None:
        for hostlist in as_arguments(names):
            self._scontrol("update", "NodeName=" + hostlist, *settings)

    def _scontrol(self, *arguments: str) -> str:
        return must(["scontrol", *arguments], timeout=120, env=self._env)


def parse_nodes(listing: str) -> Nodes:
    return {
        name: {
            "state": state,
            "started": int(started) if started.isdigit() else None,
            # Slurm may keep the reason of a drain that has ended.
            "reason": reason if _OUT_OF_SERVICE.search(state) else "",
        }
        for name, state, started, reason in _NODE_FIELDS.findall(listing)
    }


def in_service(names: Iterable[str], nodes: Nodes) -> List[str]:
    """By their state, since a node that slurm.conf drains may show no reason."""
    return [name for name in names if name in nodes and not _OUT_OF_SERVICE.search(nodes[name]["state"])]


def as_arguments(names: List[str]) -> List[str]:
    """Hostlists that together hold the names. One may be too long for the kernel, if the names do not fold."""
    hostlist = fold(names)
    if len(hostlist) <= _LONGEST_ARGUMENT or len(names) == 1:
        return [hostlist] if names else []
    return as_arguments(names[: len(names) // 2]) + as_arguments(names[len(names) // 2 :])


def is_asleep(node: Dict[str, Any]) -> bool:
    """Whether power saving has the node off, or on its way off or on."""
    return bool(re.search("POWERED_DOWN|POWERING_", node["state"]))


def fault(node: Dict[str, Any]) -> Optional[str]:
    """What keeps a node's slurmd from being in order. An administrator's drain is no fault."""
    if "INVAL" in node["state"]:
        return f"registered as invalid: {node['reason']}"
    if ("NOT_RESPONDING" in node["state"] or node["state"].endswith("*")) and not is_asleep(node):
        return "not responding"
    if node["started"] is None and not re.search("POWER|FUTURE|CLOUD", node["state"]):
        return "not registered"
    return None
