"""One of Slurm's key=value files, less its layout."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...module_utils._adoption.secrets import HIDDEN
from ...module_utils._grammar import Pair
from ...module_utils._hostlist import expand, fold
from ...module_utils._keys import REPEATED, canonical
from .._changes import NODE, PARTITION
from .._lines import PARALLEL_KEYS

Lines = Iterable[Sequence[Sequence[str]]]
# By the key in lower case.
Keys = dict[str, Pair]
# Slurm's own values for the keys that this collection always writes. No release since 22.05 has changed them.
IMPLIED = {"StateSaveLocation": "/var/spool", "SlurmdSpoolDir": "/var/spool/slurmd", "SlurmUser": "root"}
_ALIASES = {"feature": "features", "features": "feature"}


class Vaulted(str):
    """The reference to a variable that stands where a secret stood."""


@dataclass
class Conf:
    keys: Keys = field(default_factory=dict)
    repeated: dict[str, list[list[Pair]]] = field(default_factory=dict)
    # With what their DEFAULT lines give them.
    nodes: dict[str, Keys] = field(default_factory=dict)
    # In their order, DEFAULT lines included.
    partitions: list[list[Pair]] = field(default_factory=list)

    @classmethod
    def of(cls, lines: Lines, kind: str = "slurm.conf") -> "Conf":
        conf, defaults = cls(), Keys()
        for line in lines:
            head = _pair(kind, "", *line[0])
            name = head.key.lower()
            if kind != "slurm.conf" or name not in REPEATED:
                conf.keys.update((key.lower(), _pair(kind, "", key, value)) for key, value in line)
                continue
            own = {key.lower(): _pair(kind, head.key, key, value) for key, value in line[1:]}
            if head.key == NODE:
                keys = {key: pair for key, pair in defaults.items() if _ALIASES.get(key) not in own} | own
                if head.value.upper() == "DEFAULT":
                    defaults = defaults | own
                else:
                    conf.nodes.update(_each_node(head.value, keys))
            elif head.key == PARTITION:
                conf.partitions.append([head, *own.values()])
            else:
                conf.repeated.setdefault(name, []).append([head, *own.values()])
        return conf

    def value(self, key: str, default: str = "") -> str:
        return self.keys[key.lower()].value if key.lower() in self.keys else default

    def partition_keys(self) -> dict[str, Keys]:
        partitions, defaults = {}, Keys()
        for head, *rest in self.partitions:
            keys = defaults | {pair.key.lower(): pair for pair in rest}
            if head.value.upper() == "DEFAULT":
                defaults = keys
            else:
                partitions[head.value] = keys
        return partitions


def differences(old: Conf, new: Conf, implied: dict[str, str] | None = None) -> list[str]:
    """What `new` says otherwise than `old`, in words."""

    def plain(conf: Conf) -> Keys:
        lines = {
            key: Pair(found[0][0].key, "; ".join(" ".join(map("=".join, line)) for line in found))
            for key, found in conf.repeated.items()
        }
        return {key.lower(): Pair(key, value) for key, value in (implied or {}).items()} | conf.keys | lines

    words = _changed(plain(old), plain(new))
    for kind, before, after in (
        ("node", old.nodes, new.nodes),
        ("partition", old.partition_keys(), new.partition_keys()),
    ):
        alike: dict[str, list[str]] = {}
        for name in before | after:
            if name not in before or name not in after:
                alike.setdefault("would be removed" if name in before else "would be added", []).append(name)
            elif before[name] != after[name]:
                for change in _changed(before[name], after[name]):
                    alike.setdefault(change, []).append(name)
        words += [f"{kind} {fold(names)}: {change}" for change, names in alike.items()]
    return words


def _changed(old: Keys, new: Keys) -> list[str]:
    def value(keys: Keys, key: str) -> str:
        return keys[key].value if key in keys else "(unset)"

    return [
        f"{pair.key} would change from {value(old, key)} to {value(new, key)}"
        for key, pair in (old | new).items()
        if value(old, key) != value(new, key)
    ]


def _pair(kind: str, line_kind: str, key: str, value: str) -> Pair:
    hidden = Vaulted("{{ vault_slurm_" + key.lower() + " }}")
    return Pair(canonical(kind, key, line_kind), hidden if value == HIDDEN else value.strip())


def _each_node(hostlist: str, keys: Keys) -> dict[str, Keys]:
    """A list of names, addresses or ports has one item for each node, or one for all."""
    names = expand(hostlist)
    texts = {key: keys[key].value for key in (*PARALLEL_KEYS, "port") if key in keys}
    lists = {key: expand(f"[{text}]" if key == "port" and "[" not in text else text) for key, text in texts.items()}
    lists = {key: items for key, items in lists.items() if len(items) >= len(names)}
    return {
        name: keys | {key: keys[key]._replace(value=items[index]) for key, items in lists.items()} if lists else keys
        for index, name in enumerate(names)
    }
