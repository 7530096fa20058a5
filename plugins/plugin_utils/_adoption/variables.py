"""The variables that say what slurm.conf, cgroup.conf, gres.conf and slurmdbd.conf say."""

import re
from collections.abc import Iterable
from typing import Any

from ...module_utils._check.vocabulary import has_flags
from ...module_utils._grammar import Pair
from ...module_utils._hostlist import expand, fold
from ...module_utils._keys import canonical, takes_time
from .._changes import NODE
from .._entries import Entry, entry_of
from .._lines import RECORD_KEYS
from .._node_lines import node_lines
from .conf import IMPLIED, Conf, Lines, Vaulted
from .draft import Draft

_CGROUP_KEYS = ("ProctrackType", "TaskPlugin", "JobAcctGatherType")
_LONG_LIST = 50


def add_slurm_conf(draft: Draft, conf: Conf, release: str, effective: dict[str, str]) -> None:
    """`effective` is what a running slurmctld says of each key."""
    config: dict[str, Any] = {"ClusterName": None} if "clustername" in conf.keys else {}
    for lines in conf.repeated.values():
        items = [record(line) if line[0].key.lower() in RECORD_KEYS else line[0].value for line in lines]
        config[lines[0][0].key] = items[0] if len(items) == 1 and isinstance(items[0], str) else items
    for __, pair in sorted(conf.keys.items()):
        is_long = len(pair.value) > _LONG_LIST and has_flags(pair.key, release) and not isinstance(pair.value, Vaulted)
        flags = pair.value.split(",")
        config[pair.key] = flags if is_long and all(flag == flag.strip() for flag in flags) else typed(pair)
    for key, value in IMPLIED.items():
        if key not in config:
            config[key] = value
            draft.comments["slurm_config." + key] = "Slurm's own"
    draft.comments["slurm_config.SlurmctldHost"] = "delete this to take the controllers from the inventory"
    if "backupcontroller" in conf.keys:
        draft.notes.append("site.yml tells which controller is in charge by SlurmctldHost lines, so move to those.")
    draft.variables["slurm_user"] = {"name": config.pop("SlurmUser")}
    draft.variables["slurm_config"] = config
    draft.variables["slurm_nodes"] = _nodes(conf)
    draft.variables["slurm_partitions"] = _partitions(conf)
    draft.comments["slurm_nodes"] = "A pinned node gets exactly these keys. Drop `pinned` to have the rest discovered."
    plugins = [effective.get(key.lower()) or conf.value(key) for key in _CGROUP_KEYS]
    if not any("cgroup" in plugin for plugin in plugins) and plugins[0]:
        draft.variables["slurm_cgroups"] = False


def plain_keys(conf: Conf) -> dict[str, Any]:
    return {pair.key: typed(pair) for __, pair in sorted(conf.keys.items())}


def gres_entries(lines: Lines) -> list[dict[str, Any]]:
    return [{canonical("gres.conf", key, "Name"): typed(Pair(key, value)) for key, value in line} for line in lines]


def joined_gres(variants: list[tuple[list[str], list[list[list[str]]]]]) -> list[list[list[str]]]:
    """One gres.conf for all, from the nodes that have each different one."""
    joined = []
    for names, lines in variants:
        for line in lines:
            named = [value for key, value in line if key.lower() == "nodename"]
            if own := set(names).intersection(expand(named[0]) if named else names):
                joined.append([[NODE, fold(own)], *(pair for pair in line if pair[0].lower() != "nodename")])
    return joined


def typed(pair: Pair, line_kind: str = "") -> Any:
    """A number or a boolean, where that is written back letter for letter."""
    if re.fullmatch(r"0|[1-9]\d{0,17}", pair.value, re.ASCII) and not takes_time(pair.key, line_kind):
        return int(pair.value)
    switch = {"YES": True, "NO": False}.get(pair.value)
    return switch if switch is not None and entry_of(pair.key, switch, "", "").value == pair.value else pair.value


def record(line: Iterable[Pair]) -> dict[str, Any]:
    head, *rest = line
    return {"name": head.value} | {pair.key: typed(pair, head.key) for pair in rest}


def _nodes(conf: Conf) -> list[dict[str, Any]]:
    nodes = {name: {key: Entry(*pair, "") for key, pair in keys.items()} for name, keys in conf.nodes.items()}
    return [record(Pair(*entry[:2]) for entry in line) | {"pinned": True} for line in node_lines(nodes)]


def _partitions(conf: Conf) -> list[dict[str, Any]]:
    """Slurm gives a partition with no Nodes none, and this collection all."""
    empty = {name for name, keys in conf.partition_keys().items() if "nodes" not in keys}
    return [record(line) | ({"Nodes": None} if line[0].value in empty else {}) for line in conf.partitions]
