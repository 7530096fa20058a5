"""Read the variables that become lines of Slurm's files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from ..module_utils._hostlist import MAX_NAMES, HostlistError, count, expand
from ..module_utils._keys import REPEATED, canonical
from . import _input
from ._entries import Entry, Overrides, entry_of, merged, overrides_of
from ._inventory import Host
from ._refusal import BadInput, Verdict

_T = TypeVar("_T")
_OWN_VARIABLE = {"nodename": "slurm_nodes", "partitionname": "slurm_partitions"}
RECORD_KEYS = ("nodeset", "downnodes", "frontendname", "poweraction")
# A key of slurm_nodes that is ours, and not Slurm's.
PINNED = "pinned"
# These node keys take one item for each name on the line.
PARALLEL_KEYS = ("nodehostname", "nodeaddr", "bcastaddr")
LAYOUT = frozenset({"boards", "sockets", "socketsperboard", "corespersocket", "threadspercore"})
SIZE = LAYOUT | {"cpus", "procs"}


@dataclass(frozen=True)
class Config:
    """slurm_config: the keys that Slurm takes once, and the lines of those that it repeats."""

    single: Overrides
    repeated: list[list[Entry]]


@dataclass(frozen=True)
class Partition:
    head: Entry
    keys: Overrides
    # The nodes that `groups` brings, if it is given.
    members: list[str] | None


def read_config(value: Any, verdict: Verdict) -> Config:
    single: Overrides = {}
    repeated: list[list[Entry]] = []
    for key, item in _input.mapping(value, "slurm_config").items():
        where = f"slurm_config.{key}"
        try:
            if key.lower() in _OWN_VARIABLE:
                raise BadInput(f"{where} belongs in {_OWN_VARIABLE[key.lower()]}; move it there.")
            if key.lower() in single:
                raise BadInput(f"slurm_config sets {key} twice, in different letter case; keep one.")
            if key.lower() in REPEATED:
                items = _input.sequence([item] if isinstance(item, dict) else item, where)
                repeated += [_repeated_line(key, one, place) for one, place in items]
            else:
                single.update(overrides_of({key: item}, "slurm_config", "slurm.conf"))
        except BadInput as error:
            verdict.errors.append(str(error))
    return Config(single, repeated)


def read_nodes(value: Any, verdict: Verdict, variable: str = "slurm_nodes") -> dict[str, Overrides]:
    """The keys of each node that the variable names."""
    nodes: dict[str, Overrides] = {}
    places: dict[str, str] = {}
    defaults: Overrides = {}

    def add(item: Any, where: str) -> None:
        head, keys = _named(item, where, "NodeName")
        if (pinned := keys.get(PINNED)) and not _input.boolean(pinned.value, pinned.origin):
            keys[PINNED] = None
        if head.value.upper() == "DEFAULT":
            defaults.update(keys)
            return
        names, keys = expanded(head, MAX_NAMES - len(nodes)), defaults | keys
        lists = {key: (entry, expanded(entry)) for key in PARALLEL_KEYS if (entry := keys.get(key))}
        for entry, items in lists.values():
            if len(items) != len(names):
                raise BadInput(f"{entry.origin} has {len(items)} items for {len(names)} nodes; give one for each.")
        for index, name in enumerate(names):
            if name in nodes:
                raise BadInput(f"{where} defines the node {name} again, after {places[name]}; define it once.")
            own = {key: entry._replace(value=items[index]) for key, (entry, items) in lists.items()}
            nodes[name], places[name] = keys | own if own else keys, where

    each(value, variable, add, verdict)
    return nodes


def stated_keys(host: Host, nodes: dict[str, Overrides]) -> Overrides:
    """What slurm_nodes says of a host's node, and over that its own slurm_node."""
    return nodes.get(host.node_name, {}) | (host.node or {})


def read_partitions(
    value: Any, groups: Mapping[str, list[str]], hosts: dict[str, Host], verdict: Verdict
) -> list[Partition]:
    def read(item: Any, where: str) -> Partition:
        fields = _input.mapping(item, where)
        chosen = [fields.pop(key) for key in list(fields) if key.lower() == "groups"]
        head, keys = _named(fields, where, "PartitionName")
        _input.name(head.value, head.origin)
        if not chosen:
            return Partition(head, keys, None)
        return Partition(head, keys, members(chosen[0], where + ".groups", groups, hosts))

    return each(value, "slurm_partitions", read, verdict)


def members(value: Any, where: str, groups: Mapping[str, list[str]], hosts: dict[str, Host]) -> list[str]:
    """The nodes of a list of inventory groups."""
    names = []
    for item, place in _input.sequence(value, where):
        group = _input.text(item, place)
        if group not in groups:
            hint = _input.nearest(group, groups)
            mend = f"did you mean {hint}?" if hint else "add it."
            raise BadInput(f"{place} is {item!r}, which is no inventory group; {mend}")
        names += [hosts[host].node_name for host in groups[group] if host in hosts and "compute" in hosts[host].roles]
    return names


def read_gres(value: Any, verdict: Verdict) -> list[list[Entry]]:
    def read(item: Any, where: str) -> list[Entry]:
        keys = merged(overrides_of(item, where, "gres.conf", "Name"))
        # Slurm tells a line's kind by its first key.
        heads = [keys.pop(key) for key in ("nodename", "name") if key in keys]
        return [*(head._replace(key=canonical("gres.conf", head.key)) for head in heads), *keys.values()]

    return [line for line in each(value, "slurm_gres_config", read, verdict) if line]


def each(value: Any, where: str, read: Callable[[Any, str], _T], verdict: Verdict) -> list[_T]:
    """Read the items of a list, noting the error of each bad one."""
    results = []
    for item, place in _input.sequence(value, where):
        try:
            results.append(read(item, place))
        except BadInput as error:
            verdict.errors.append(str(error))
    return results


def _repeated_line(key: str, value: Any, where: str) -> list[Entry]:
    if key.lower() not in RECORD_KEYS:
        return [entry_of(key, value, where, "slurm.conf")]
    head, keys = _named(value, where, canonical("slurm.conf", key))
    return [head, *merged(keys).values()]


def _named(value: Any, where: str, line_kind: str) -> tuple[Entry, Overrides]:
    keys = overrides_of(value, where, "slurm.conf", line_kind)
    heads = [entry for key in ("name", line_kind.lower()) if (entry := keys.pop(key, None))]
    if len(heads) != 1 or not heads[0].value:
        raise BadInput(f"{where} is {_input.shown(value)}; give it exactly one name, as in {{name: ...}}.")
    return heads[0]._replace(key=line_kind), keys


def expanded(entry: Entry, room: int = MAX_NAMES) -> list[str]:
    try:
        if count(entry.value) > room:
            raise BadInput(f"{entry.origin} brings the nodes past the limit of {MAX_NAMES:,}; check its ranges.")
        return expand(entry.value)
    except HostlistError as error:
        raise BadInput(f"{entry.origin}: {error}") from error
