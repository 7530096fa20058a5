"""Gres, gres.conf and the accounting TRES for the GPUs that were found."""

from collections import Counter
from itertools import groupby

from ...module_utils._gpus.devices import AMD, NVIDIA
from ...module_utils._hostlist import expand, fold, natural_key
from .._entries import Entries, Entry, entries_of, with_flags
from .._settings import Settings
from .record import Device, Gpus
from .statements import Statement, Statements, gpus_in

ORIGIN = "the discovered GPUs"
_FLAGS = {NVIDIA: "nvidia_gpu_env", AMD: "amd_gpu_env"}
_DROP_IN = """\
# Managed by hpcops.slurm. After a boot, NVIDIA's device files appear only as the driver is used; slurmd needs them.
[Service]
ExecStartPre=-/bin/sh -c 'command -v nvidia-smi >/dev/null || exit 0; timeout 60 nvidia-smi -L >/dev/null'
ExecStartPre=-/bin/sh -c 'find /proc/driver/nvidia/capabilities/gpu* -name access 2>/dev/null | \
xargs -r -n 1 nvidia-modprobe -f'
"""
_Line = tuple[tuple[str, str], ...]


def node_gres(gpus: Gpus, stated: Statement) -> Entries:
    """The node's Gres, if the GPUs add to it."""
    if stated.is_off or stated.wanted or stated.lists_devices:
        return {}
    # With a detector of the administrator's choice, the names that it gives are not known.
    counts = {"gpu": len(gpus.devices)} if stated.has_own_lines else {f"gpu:{k}": n for k, n in gpus.counts.items()}
    items = [f"{name}:{count}" for name, count in counts.items()]
    return {"gres": with_flags(stated.gres, "Gres", items, ORIGIN)}


def gres_lines(settings: Settings, nodes: dict[str, Gpus]) -> list[list[Entry]]:
    alike: dict[tuple[_Line, ...], list[str]] = {}
    for name, gpus, stated in sorted(_ours(settings, nodes), key=lambda node: natural_key(node[0])):
        alike.setdefault(_lines(gpus, stated), []).append(name)
    groups = [(fold(names), lines) for lines, names in alike.items()]
    return [
        list(entries_of({"NodeName": names, **dict(line)}, ORIGIN).values())
        for names, lines in groups
        for line in lines
    ]


def slurmd_drop_in(settings: Settings, nodes: dict[str, Gpus]) -> str | None:
    vendors = {device.vendor for _host, gpus, _stated in _ours(settings, nodes) for device in gpus.devices}
    return _DROP_IN if NVIDIA in vendors else None


def accounted(settings: Settings, nodes: dict[str, Entries], keys: Entries) -> Entries:
    """AccountingStorageTRES with the GPUs. Without a database, slurmctld would not start on it."""
    key = "AccountingStorageTRES"
    offered = {node["gres"].value for node in nodes.values() if "gres" in node}
    types = sorted({name for gres in offered for name, count in gpus_in(gres) if count})
    is_cancelled = settings.config.single.get(key.lower(), "") is None
    if not types or not settings.gpus or not settings.having("database") or is_cancelled:
        return {}
    names = ["gres/gpu", *("gres/gpu:" + name for name in types if name)]
    return {key.lower(): with_flags(keys.get(key.lower()), key, names, ORIGIN)}


def assumed_gpus(settings: Settings) -> dict[str, Gpus]:
    """Where no host is asked, nodes have the GPUs that their Gres states."""
    statements, nodes = Statements(settings), {}
    for host in settings.having("compute"):
        if types := [name for name, count in statements.of(host).wanted for __ in range(count)]:
            nodes[host.node_name] = Gpus(tuple(Device(NVIDIA, name, f"/dev/nvidia{n}") for n, name in enumerate(types)))
    return nodes


def fold_in_order(items: list[str]) -> str:
    folded = fold(items)
    return folded if expand(folded) == items else ",".join(items)


def _ours(settings: Settings, nodes: dict[str, Gpus]) -> list[tuple[str, Gpus, Statement]]:
    """The nodes whose lines of gres.conf are ours to write."""
    statements = Statements(settings)
    found = [(host.node_name, statements.of(host)) for host in settings.having("compute") if host.node_name in nodes]
    return [(name, nodes[name], stated) for name, stated in found if not stated.is_off and not stated.has_own_lines]


def _lines(gpus: Gpus, stated: Statement) -> tuple[_Line, ...]:
    chosen = _chosen(gpus, stated.wanted)
    is_whole = len(chosen) == len(gpus.devices) and sum(count for __, count in stated.wanted) <= len(chosen)
    if gpus.detector and stated.may_detect and is_whole and all(name.lower() in one.type for name, one in chosen):
        return ((("AutoDetect", gpus.detector),),)
    # Slurm wants the same flags on all of a node's lines.
    flags = ",".join(sorted({_FLAGS[device.vendor] for __, device in chosen}))
    lines = []
    for (name, is_mig), run in groupby(chosen, lambda item: (item[0], "," in item[1].files)):
        files = [device.files for __, device in run]
        places = [("MultipleFiles", item) for item in files] if is_mig else [("File", fold_in_order(files))]
        lines += [(("Name", "gpu"), *([("Type", name)] if name else []), place, ("Flags", flags)) for place in places]
    return tuple(lines)


def _chosen(gpus: Gpus, wanted: tuple[tuple[str, int], ...]) -> list[tuple[str, Device]]:
    """Each device with its type: the stated one that is a part of its model, or the only one where all are alike."""
    if not wanted:
        return [(device.type, device) for device in gpus.devices]
    left = Counter(dict(wanted))
    chosen = []
    for device in gpus.devices:
        fitting = [name for name in +left if name.lower() in device.type or len(left) == len(gpus.counts) == 1]
        if fitting:
            name = max(fitting, key=len)
            left[name] -= 1
            chosen.append((name, device))
    return chosen
