"""slurm_topology: a tree of switches, or a row of blocks, from the inventory."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._hostlist import fold, natural_key
from .. import _input, _lines
from .._entries import Entry, entry_of
from .._inventory import Host, Source
from .._refusal import BadInput, Verdict, by_message

WHERE = "slurm_topology"
TOP = "top"
_TREE, _BLOCK = "tree", "block"
_UNIT = {_TREE: "switch", _BLOCK: "block"}
_KEYS = {_TREE: ("type", "switches", "islands"), _BLOCK: ("type", "blocks", "blocksizes", "blocklevels")}
_UNIT_KEYS = {_TREE: ("name", "groups", "nodes", "switches", "linkspeed"), _BLOCK: ("name", "groups", "nodes")}


@dataclass
class Unit:
    """A switch or a block."""

    origin: str
    nodes: set[str] = field(default_factory=set)
    children: list[str] = field(default_factory=list)
    further: list[Entry] = field(default_factory=list)


@dataclass(frozen=True)
class Topology:
    kind: str
    units: dict[str, Unit]
    settings: list[Entry]
    islands: bool

    def lines(self, unseen: Collection[str], release: str) -> list[list[Entry]]:
        """The lines of topology.conf. Nodes that have never been seen are not in slurm.conf, and so not here."""
        absent = set(unseen)
        present = {name: unit.nodes - absent for name, unit in self.units.items()}
        return self._tree(present) if self.kind == _TREE else self._blocks(present, release)

    def _tree(self, present: dict[str, set[str]]) -> list[list[Entry]]:
        parents: dict[str, list[str]] = {}
        for name, unit in self.units.items():
            for child in unit.children:
                parents.setdefault(child, []).append(name)
        # Slurm dies of a switch with nothing below it. Peel those off, upwards.
        waiting = {name: len(unit.children) for name, unit in self.units.items()}
        gone = [name for name in self.units if not present[name] and not waiting[name]]
        for name in gone:
            for parent in parents.get(name, ()):
                waiting[parent] -= 1
                gone += [parent] * (not waiting[parent] and not present[parent])
        empty, lines = set(gone), []
        for name, unit in self.units.items():
            below = {"Nodes": present[name], "Switches": set(unit.children) - empty}
            if name not in empty:
                entries = [Entry(key, fold(names), unit.origin) for key, names in below.items() if names]
                lines.append([Entry("SwitchName", name, unit.origin), *entries, *unit.further])
        # No job can span switches that have no common ancestor.
        roots = [name for name in self.units if name not in parents and name not in empty]
        if len(roots) > 1 and not self.islands:
            top = TOP
            while top in self.units:
                top += "_"
            lines.append([Entry("SwitchName", top, WHERE), Entry("Switches", fold(roots), WHERE)])
        return lines

    def _blocks(self, present: dict[str, set[str]], release: str) -> list[list[Entry]]:
        filled = {name: unit for name, unit in self.units.items() if unit.nodes}
        sizes = [entry.value.partition(",")[0] for entry in self.settings if entry.key == "BlockSizes"]
        base = int(sizes[0]) if sizes and sizes[0].isdecimal() else None
        lines = [
            [Entry("BlockName", name, unit.origin), Entry("Nodes", fold(present[name]), unit.origin)]
            for name, unit in filled.items()
            # Older releases die of a short block. One that only unseen nodes make short waits for them.
            if present[name]
            and (release >= "25.05" or len(present[name]) >= min(len(unit.nodes), base or len(unit.nodes)))
        ]
        return lines and [*lines, *([entry] for entry in self.settings)]


def read_topology(
    value: Any, source: Source, hosts: dict[str, Host], outside: Collection[str], verdict: Verdict
) -> Topology | None:
    """`outside` names further nodes that slurm.conf will have."""
    if not value:
        return None
    given = {"type": value} if isinstance(value, str) else _input.mapping(value, WHERE)
    fields = _input.record(given, WHERE, sorted({*_KEYS[_TREE], *_KEYS[_BLOCK]}))
    guess = _TREE if fields.keys() <= {*_KEYS[_TREE]} else _BLOCK
    kind = _input.text(fields.get("type", guess), WHERE + ".type", "(?i)(topology/)?(tree|block)", "tree or block")
    kind = kind.lower().removeprefix("topology/")
    if strays := sorted(fields.keys() - {*_KEYS[kind]}):
        raise BadInput(f"{WHERE}.{strays[0]} has no place in a {kind} topology; remove it, or change the type.")

    errors = len(verdict.errors)
    units = _listed_units(fields, kind, source.groups, hosts, verdict)
    _place_hosts(units, "slurm_" + _UNIT[kind], source, hosts, verdict)
    nodes = {*outside, *(host.node_name for host in hosts.values() if "compute" in host.roles)}
    if len(verdict.errors) == errors and (left_out := nodes.difference(*(unit.nodes for unit in units.values()))):
        verdict.errors.append(
            f"{WHERE} gives {fold(left_out)} no {_UNIT[kind]}, which would keep jobs off them. Set "
            f"slurm_{_UNIT[kind]} for each host, or name them under {WHERE}.{_KEYS[kind][1]}."
        )
    settings = [
        entry_of(key, fields[key.lower()], f"{WHERE}.{key}", "topology.conf")
        for key in ("BlockSizes", "BlockLevels")
        if fields.get(key.lower())
    ]
    return Topology(kind, units, settings, _input.boolean(fields.get("islands", False), WHERE + ".islands"))


def _listed_units(
    fields: dict[str, Any], kind: str, groups: Mapping[str, list[str]], hosts: dict[str, Host], verdict: Verdict
) -> dict[str, Unit]:
    units: dict[str, Unit] = {}

    def add(item: Any, where: str) -> None:
        own = _input.record(item, where, _UNIT_KEYS[kind], ["name"])
        name = _input.name(own["name"], where + ".name")
        if name in units:
            raise BadInput(f"{where} defines {name} again, after {units[name].origin}; merge them.")
        nodes, children = (_hostlist(own.get(key.lower()), key, where) for key in ("Nodes", "Switches"))
        members = _lines.members(own.get("groups"), where + ".groups", groups, hosts)
        units[name] = Unit(where, {*nodes, *members}, list(dict.fromkeys(children)))
        if "linkspeed" in own:
            units[name].further.append(entry_of("LinkSpeed", own["linkspeed"], where + ".LinkSpeed", "topology.conf"))

    _lines.each(fields.get(_KEYS[kind][1]), f"{WHERE}.{_KEYS[kind][1]}", add, verdict)
    return units


def _hostlist(value: Any, key: str, where: str) -> list[str]:
    return _lines.expanded(entry_of(key, value, f"{where}.{key}", "topology.conf")) if value else []


def _place_hosts(
    units: dict[str, Unit], variable: str, source: Source, hosts: dict[str, Host], verdict: Verdict
) -> None:
    """A host's own variable wins over the list."""
    chosen, errors = {}, []
    for host in hosts.values():
        try:
            is_set = "compute" in host.roles and variable in source.written(host.name)
            if is_set and (value := source.value(host.name, variable)) not in (None, ""):
                chosen[host.node_name] = _input.name(value, variable)
        except BadInput as error:
            errors.append((host.name, str(error)))
    verdict.errors += by_message(errors)
    for unit in units.values():
        unit.nodes = {node for node in unit.nodes if node not in chosen}
    for name in sorted(set(chosen.values()) - set(units), key=natural_key):
        units[name] = Unit(f"{variable} ({name})")
    for node, name in chosen.items():
        units[name].nodes.add(node)
