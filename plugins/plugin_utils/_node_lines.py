"""Each node's keys, and the few lines that define them all."""

from ..module_utils._hostlist import expand, fold, natural_key
from ._discovery import Node, Record
from ._entries import Entries, Entry, Overrides, entries_of, merged
from ._gpus.lines import fold_in_order, node_gres
from ._gpus.statements import Statements
from ._lines import LAYOUT, PARALLEL_KEYS, PINNED, SIZE, stated_keys
from ._refusal import Verdict
from ._settings import Settings

DISCOVERED = "the discovered hardware"


def define_nodes(settings: Settings, record: Record) -> tuple[dict[str, Entries], list[str]]:
    """The keys of each node, and the names of the hosts' nodes that nothing is known of."""
    nodes = {name: merged(keys) for name, keys in settings.nodes.items()}
    unseen, statements = [], Statements(settings)
    for host in settings.having("compute"):
        name = host.node_name
        stated = stated_keys(host, settings.nodes)
        if host.address:
            stated = stated | entries_of({"NodeAddr": host.address}, "slurm_address")
        if name in record.nodes:
            nodes[name] = merged({} if stated.get(PINNED) else _discovered(record.nodes[name], stated), stated)
            if name in record.gpus:
                nodes[name] |= node_gres(record.gpus[name], statements.of(host))
        elif stated.get(PINNED) or (SIZE & set(merged(stated)) and stated.get("realmemory")):
            nodes[name] = merged(stated)
        else:
            nodes.pop(name, None)
            unseen.append(name)
    unpinned: Overrides = {PINNED: None}
    return {name: merged(keys, unpinned) for name, keys in nodes.items()}, unseen


def check_outside_nodes(settings: Settings, verdict: Verdict) -> None:
    """A node that is no host's is a slip unless its size is stated, since Slurm would give it one CPU."""
    ours = {host.node_name for host in settings.having("compute")}
    sized = SIZE | {PINNED}
    if strays := [name for name, keys in settings.nodes.items() if name not in ours and sized.isdisjoint(merged(keys))]:
        verdict.errors.append(
            f"slurm_nodes names {fold(strays)}, but slurm_compute has no such host. Correct the name, or state "
            "CPUs and RealMemory for a node outside the inventory."
        )


def node_lines(nodes: dict[str, Entries]) -> list[list[Entry]]:
    alike: dict[frozenset[tuple[str, str]], list[str]] = {}
    for name, keys in nodes.items():
        kind = frozenset((key, "" if key in PARALLEL_KEYS else entry.value) for key, entry in keys.items())
        alike.setdefault(kind, []).append(name)
    lines = []
    for names in alike.values():
        hostlist = fold(names)
        ordered = expand(hostlist)
        entries = [
            entry._replace(value=fold_in_order([nodes[name][key].value for name in ordered]))
            if key in PARALLEL_KEYS
            else entry
            for key, entry in nodes[ordered[0]].items()
        ]
        lines.append((natural_key(ordered[0]), [Entry("NodeName", hostlist, f"the node {hostlist}"), *entries]))
    return [line for __, line in sorted(lines)]


def number(keys: Entries, key: str, default: int = 1) -> int:
    """A node's number. One that is malformed is left for the checker to report."""
    return int(keys[key].value) if key in keys and keys[key].value.isdecimal() else default


def cpus(keys: Entries) -> int:
    sockets = number(keys, "sockets", number(keys, "boards") * number(keys, "socketsperboard"))
    threads = sockets * number(keys, "corespersocket") * number(keys, "threadspercore")
    return max(1, number(keys, "cpus", number(keys, "procs", threads)))


def _discovered(node: Node, stated: Overrides) -> Entries:
    """What discovery adds to the stated keys without contradicting them."""
    found: dict[str, object] = dict(node.hardware)
    given = merged(stated)
    threads, sockets, cores, __ = node.layout
    if LAYOUT & set(given):
        del found["CPUs"]
        if {"boards", "socketsperboard"} & set(given):
            del found["Sockets"]
    elif SIZE & set(given):
        del found["CPUs"]
        if cpus(given) not in (threads, sockets * cores):
            found = {"RealMemory": node.memory}
    names = {"NodeHostname": node.hostname, "NodeAddr": node.address}
    return entries_of(found | {key: value for key, value in names.items() if value}, DISCOVERED)
