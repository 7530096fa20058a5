"""topology.conf as slurm_topology, where that gives the same lines back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ...module_utils._grammar import Pair
from ...module_utils._hostlist import HostlistError, expand
from ...module_utils._keys import canonical
from .._refusal import Refusal
from .conf import Conf, Lines
from .draft import Draft
from .proof import settings_of
from .variables import record, typed

_FILE = "topology.conf"
_KINDS = {"topology/tree": ("SwitchName", "switches"), "topology/block": ("BlockName", "blocks")}


def add_topology(draft: Draft, conf: Conf, lines: list[list[list[str]]], release: str) -> None:
    """Otherwise the file stays in slurm_files, where nothing keeps it in step with the nodes."""
    files = draft.variables.get("slurm_files", {})
    if conf.value("TopologyPlugin") not in _KINDS or _FILE not in files:
        return
    head, field = _KINDS[conf.value("TopologyPlugin")]
    value: dict[str, Any] = {"islands": True} if field == "switches" and _roots(lines) > 1 else {}
    for line in lines:
        if line[0][0].lower() == head.lower():
            value.setdefault(field, []).append(record(Pair(canonical(_FILE, key, head), text) for key, text in line))
        else:
            value.update((canonical(_FILE, key), typed(Pair(key, text))) for key, text in line)
    others = {name: copy for name, copy in files.items() if name != _FILE}
    variables = draft.variables | {"slurm_topology": value, "slurm_files": others}
    try:
        topology = settings_of(replace(draft, variables=variables)).extras.topology
    except Refusal:
        return
    if topology and _meaning(topology.lines([], release)) == _meaning(lines):
        del draft.copies[files[_FILE]]
        draft.variables = {name: item for name, item in variables.items() if item != {}}


def _roots(lines: Lines) -> int:
    meanings = _meaning(lines)
    below = {name for line in meanings for name in line.get("switches", ())}
    return sum(below.isdisjoint(line.get("switchname", ())) for line in meanings)


def _meaning(lines: Iterable[Sequence[Sequence[str]]]) -> list[dict[str, set[str]]]:
    try:
        meanings = [{pair[0].lower(): set(expand(pair[1])) for pair in line} for line in lines]
    except HostlistError:
        return []
    # The order of switches and of blocks counts, but not where the sizes stand.
    return sorted(meanings, key=lambda line: "blocksizes" in line or "blocklevels" in line)
