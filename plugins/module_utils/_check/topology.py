"""Judge topology.conf, and compare it with TopologyPlugin and the nodes."""

import re
from typing import Dict, Iterator, List, Optional, Set

from . import vocabulary
from .hostlists import read_hostlist, shown
from .model import ERROR, WARNING, Document, Finding, Record
from .nodes import Nodes
from .values import bad_value

_LINE_KINDS = {"topology/tree": "SwitchName", "topology/block": "BlockName", "topology/ring": "RingName"}
_BLOCK_LEVELS = 16


def check_topology(topology: Optional[Document], conf: Optional[Document], nodes: Optional[Nodes]) -> Iterator[Finding]:
    plugin = conf.settings.get("TopologyPlugin") if conf else None
    line_kind = _LINE_KINDS.get(plugin.value) if plugin else None
    if topology is None:
        # The hosts may have one that is not among the files at hand.
        if plugin and line_kind:
            yield plugin.warning("missing-topology", f"{plugin} needs a topology.conf beside slurm.conf; add one")
        return
    if conf and not conf.unread and not line_kind:
        for record in topology.records[:1]:
            yield record.head.warning(
                "no-effect", "Slurm does not read topology.conf; set TopologyPlugin in slurm.conf"
            )
        return

    units: Dict[str, Record] = {}
    placed: Set[str] = set()
    sizes: Dict[str, int] = {}
    for record in topology.records:
        head = record.head
        if line_kind and head.key != line_kind:
            yield head.error(
                "conflict", f"{head.key} cannot go with {plugin}, which reads {line_kind} lines; change one"
            )
        if units.setdefault(head.value, record) is not record:
            yield head.error("duplicate", f"{head} is defined twice; merge or rename them")
        if head.key == "SwitchName" and ("Nodes" in record.options) == ("Switches" in record.options):
            # From 25.05, nodes may join an empty switch later.
            severity = WARNING if topology.release >= "25.05" and "Nodes" not in record.options else ERROR
            yield head.finding(severity, "topology", f"{head} must have either Nodes or Switches; give exactly one")
        if "Nodes" in record.options:
            names, faults = read_hostlist(record.options["Nodes"], topology.release)
            yield from faults
            again = [name for name in names or () if name in placed]
            if again and head.key == "BlockName":
                yield head.error("topology", f"{head} has {shown(again)} of an earlier block; keep each node in one")
            placed.update(names or ())
            known = nodes.by_name if nodes and nodes.complete else None
            sizes[head.value] = len({name for name in names or () if known is None or name in known})
            if nodes:
                yield from nodes.undefined(record.options["Nodes"], names or [], WARNING)
        elif head.key == "BlockName" and topology.release < "25.05":
            yield head.error("topology", f"{head} has no Nodes; add them")
    if topology.unread:
        return
    yield from _check_tree(units, topology.release)
    yield from _check_blocks(topology, sizes)
    where = topology.whole_file("Nodes")
    if not topology.records:
        if line_kind:
            yield where.error("topology", f"{plugin} needs a {line_kind} line with nodes, and there is none; add one")
    elif nodes and nodes.complete and nodes.by_name:
        left_out = [
            name for name, node in nodes.by_name.items() if name not in placed and "Topology" not in node.options
        ]
        if len(left_out) == len(nodes.by_name):
            yield where.error("topology", "the topology holds none of the nodes of slurm.conf; list them under Nodes")
        elif left_out:
            yield where.warning("topology", f"the topology leaves out {shown(left_out)}; list them under Nodes")


def _check_blocks(topology: Document, sizes: Dict[str, int]) -> Iterator[Finding]:
    blocks = [record.head for record in topology.lines("BlockName") if record.head.value in sizes]
    base = sizes[blocks[0].value] if blocks else 0
    setting = topology.settings.get("BlockSizes")
    if setting:
        numbers = [int(item) if re.fullmatch("[0-9]{1,9}", item) else 0 for item in setting.items] or [0]
        base = numbers[0]
        if not base or not set(numbers) <= {base << level for level in range(_BLOCK_LEVELS)}:
            yield bad_value(setting, "the base size, then that times powers of two, as in 18,36,144")
            return
    for head in blocks:
        size = sizes[head.value]
        if topology.release < "25.05" and (size < base or (size > base and topology.release < "24.05")):
            mend = "give all blocks one size" if topology.release < "24.05" else "fill it, or lower BlockSizes"
            yield head.error("topology", f"{head} has {size} nodes, but the base size is {base}; {mend}")


def _check_tree(switches: Dict[str, Record], release: str) -> Iterator[Finding]:
    waiting: Dict[str, int] = {}
    parents: Dict[str, List[str]] = {}
    suggest = True
    for name, record in switches.items():
        setting = record.options.get("Switches")
        children, faults = read_hostlist(setting, release) if setting else (None, [])
        yield from faults
        missing = [child for child in children or () if child not in switches]
        if setting and missing:
            close = vocabulary.nearest(missing[0], tuple(switches)) if suggest else None
            suggest = False
            mend = "define or remove it" + (f" (the nearest switch is {close})" if close else "")
            yield setting.error(
                "undefined-switch", f"{record.head} has the child {shown(missing)}, which is not defined; {mend}"
            )
        known = {child for child in children or () if child in switches}
        waiting[name] = len(known)
        for child in known:
            parents.setdefault(child, []).append(name)
    # Peel the leaves off; whatever is left is in a loop or above one.
    leaves = [name for name, count in waiting.items() if not count]
    while leaves:
        for parent in parents.get(leaves.pop(), ()):
            waiting[parent] -= 1
            if not waiting[parent]:
                leaves.append(parent)
    looped = [name for name, count in waiting.items() if count]
    if looped:
        setting = switches[looped[0]].options["Switches"]
        yield setting.error(
            "topology", f"there is a loop among the switches {', '.join(looped[:10])}; make them a tree"
        )
