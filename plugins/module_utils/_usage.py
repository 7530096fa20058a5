"""Cores, GPUs, nodes and jobs by state and partition. collectd runs this file too."""

import re
from typing import Dict, Iterable, List, NamedTuple, Sequence, Tuple

# `sinfo --Node` has the same facts, but takes time in the square of the number of nodes. Without that option it sums
# nodes up, and one that is in several partitions can no longer be counted once.
LIST_NODES = ["scontrol", "--all", "--details", "--oneliner", "show", "nodes"]
LIST_JOBS = ["squeue", "--all", "--array", "--noheader", "--format=%T %P"]

WHOLE_CLUSTER = "all"
NODE_STATES = (
    *("allocated", "mixed", "idle", "reserved", "powered_down"),
    *("draining", "drained", "down", "unresponsive", "other"),
)
JOB_STATES = ("pending", "running", "suspended", "configuring", "completing", "other")

# Free text, such as a reason or a comment, comes after BootTime and may look like any field.
_NODE = re.compile(r"^NodeName=(\S+) (.*?) BootTime=", re.MULTILINE)
_FIELD = re.compile(r" (CPUAlloc|CPUTot|Gres|GresUsed|State|Partitions)=(\S*)")
_GPUS = re.compile(r"gpu(?::.*?)??(?::(\d+)(K?))?")

Counts = Dict[str, Dict[str, int]]  # partition -> state -> number


class Node(NamedTuple):
    partitions: List[str]
    state: str
    cores: int
    cores_allocated: int
    gpus: int
    gpus_allocated: int


def read_nodes(listing: str) -> Dict[str, Node]:
    """The output of LIST_NODES, less nodes that are only planned."""
    nodes = {}
    for name, text in _NODE.findall(listing):
        fields = dict(_FIELD.findall(" " + text))
        if not {"CPUAlloc", "CPUTot", "State"} <= set(fields):
            raise ValueError(f"scontrol gave no CPUAlloc, CPUTot or State for the node {name}")
        if not fields["State"].startswith("FUTURE"):
            nodes[name] = Node(
                partitions=fields["Partitions"].split(",") if fields.get("Partitions") else [],
                state=_node_state(fields["State"], int(fields["CPUAlloc"])),
                cores=int(fields["CPUTot"]),
                cores_allocated=int(fields["CPUAlloc"]),
                gpus=_gpus(fields.get("Gres", "")),
                gpus_allocated=_gpus(fields.get("GresUsed", "")),
            )
    return nodes


def core_states(nodes: Iterable[Node]) -> Counts:
    """As sinfo counts them: the free cores of a node that is down or has a drain are "other"."""

    def counts(node: Node) -> Dict[str, int]:
        free = "other" if node.state in ("down", "drained", "draining") else "idle"
        return {"allocated": node.cores_allocated, free: node.cores - node.cores_allocated, "total": node.cores}

    return _tally(("allocated", "idle", "other"), ((node.partitions, counts(node)) for node in nodes))


def gpu_states(nodes: Iterable[Node]) -> Counts:
    return _tally(
        ("allocated",), ((node.partitions, {"allocated": node.gpus_allocated, "total": node.gpus}) for node in nodes)
    )


def node_states(nodes: Iterable[Node]) -> Counts:
    return _tally(NODE_STATES, ((node.partitions, {node.state: 1, "total": 1}) for node in nodes))


def job_states(listing: str, nodes: Iterable[Node]) -> Counts:
    """The output of LIST_JOBS. The nodes' partitions are there even when they have no job."""
    items: List[Tuple[List[str], Dict[str, int]]] = [(node.partitions, {}) for node in nodes]
    for line in listing.splitlines():
        state, __, partitions = line.partition(" ")
        if not re.fullmatch(r"[A-Z_]+", state) or not partitions:
            raise ValueError(f"squeue printed {line[:80]!r}, which is no job")
        state = state.lower() if state.lower() in JOB_STATES else "other"
        items.append((partitions.split(","), {state: 1, "total": 1}))
    return _tally(JOB_STATES, items)


def _tally(states: Sequence[str], items: Iterable[Tuple[List[str], Dict[str, int]]]) -> Counts:
    """Each item counts in each of its partitions, and once in the whole cluster."""
    keys = (*states, "total")
    whole, found = dict.fromkeys(keys, 0), {}
    for partitions, counts in items:
        for name in partitions:
            if name not in found:
                found[name] = dict.fromkeys(keys, 0)
        for row in [whole, *(found[name] for name in set(partitions))] if partitions else []:
            for state, number in counts.items():
                row[state] += number
    if WHOLE_CLUSTER in found:
        alias = WHOLE_CLUSTER + "_partition"
        while alias in found:
            alias += "_"
        found[alias] = found.pop(WHOLE_CLUSTER)
    return {**dict(sorted(found.items())), WHOLE_CLUSTER: whole}


def _node_state(text: str, cores_allocated: int) -> str:
    base, *flags = text.replace("*", "+NOT_RESPONDING").split("+")
    if "DRAIN" in flags:
        return "draining" if cores_allocated or "COMPLETING" in flags else "drained"
    if base == "DOWN":
        return "down"
    if base == "IDLE" and ("POWERED_DOWN" in flags or "POWERING_DOWN" in flags):
        return "powered_down"
    # A node that is being powered up is not expected to answer yet.
    if "NOT_RESPONDING" in flags and "POWERING_UP" not in flags:
        return "unresponsive"
    if base == "IDLE" and ("RESERVED" in flags or "MAINTENANCE" in flags):
        return "reserved"
    return base.lower() if base in ("ALLOCATED", "MIXED", "IDLE") else "other"


def _gpus(gres: str) -> int:
    """Such as gpu:a100:2(IDX:0,3),gpu:1g.5gb:7(S:0),shard:8."""
    matches = (_GPUS.fullmatch(item) for item in re.sub(r"\([^()]*\)", "", gres).split(","))
    return sum(int(match.group(1) or 1) * (1024 if match.group(2) else 1) for match in matches if match)
