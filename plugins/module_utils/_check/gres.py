"""Judge gres.conf, and compare it with GresTypes and each node's Gres."""

import re
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

from . import vocabulary
from .hostlists import read_hostlist, shown
from .model import ERROR, WARNING, Document, Finding, Record, Setting, first
from .nodes import Nodes
from .values import bad_value

_SHARED = ("mps", "shard")
_COUNT = re.compile(r"([0-9]{1,19})(?:([KMGTP])(B|iB)?)?", re.IGNORECASE)


class Entry(NamedTuple):
    """A line of gres.conf."""

    record: Record
    nodes: Optional[List[str]]  # None: every node
    name: str
    type: str
    files: List[str]
    amount: int


class Declared(NamedTuple):
    """One item of a node's Gres."""

    name: str
    type: str
    amount: int


def check_gres(gres: Optional[Document], conf: Optional[Document], nodes: Optional[Nodes]) -> Iterator[Finding]:
    entries: List[Entry] = []
    if gres:
        for record in gres.records:
            yield from _read_entry(record, gres.release, entries)
    types = tuple(conf.whole_file("GresTypes").items) if conf else ()
    if conf and not conf.unread:
        yield from _check_types(conf, types, entries)

    own: Dict[str, List[int]] = {}
    for index, entry in enumerate(entries):
        for name in entry.nodes or ():
            own.setdefault(name, []).append(index)
        if nodes and entry.nodes:
            yield from nodes.undefined(entry.record.head, entry.nodes, WARNING)
    common = [entry for entry in entries if entry.nodes is None]
    yield from _check_together(common)

    # Nodes with the same Gres and the same lines of gres.conf are judged once.
    groups: Dict[Tuple[Optional[Setting], Tuple[int, ...]], List[str]] = {}
    for name in nodes.by_name if nodes and nodes.by_name else own:
        setting = nodes.by_name[name].options.get("Gres") if nodes and nodes.by_name else None
        groups.setdefault((setting, tuple(own.get(name, ()))), []).append(name)
    for (setting, indexes), names in groups.items():
        lines = common + [entries[index] for index in indexes]
        if indexes:
            yield from _check_together(lines)
        if setting and conf:
            yield from _check_node(setting, names, lines, gres, conf)


def detectors(gres: Document) -> Iterator[Setting]:
    """Each AutoDetect setting, for all nodes or for some."""
    return (written.setting for written in gres.written if written.setting.key == "AutoDetect")


def _count(text: str) -> Optional[int]:
    match = _COUNT.fullmatch(text)
    if not match:
        return None
    base = 1000 if (match.group(3) or "").upper() == "B" else 1024
    return int(int(match.group(1)) * base ** " KMGTP".index((match.group(2) or " ").upper()))


def _read_entry(record: Record, release: str, entries: List[Entry]) -> Iterator[Finding]:
    head, options = record.head, record.options
    nodes, faults = read_hostlist(head, release) if head.key == "NodeName" else (None, [])
    yield from faults
    name = head.value if head.key == "Name" else record.value("Name")
    if not name and "AutoDetect" not in options:
        yield head.warning("no-effect", f"Slurm ignores {head}, which has no Name; add Name=gpu or the like")
    if head.key == "Name" and "AutoDetect" in options:
        message = "AutoDetect has no effect on a Name line; give it a line of its own, or start this one with NodeName"
        yield options["AutoDetect"].warning("no-effect", message)
    device = first(options, "MultipleFiles", "File", "Files")
    files, file_faults = read_hostlist(device, release) if device else (None, [])
    yield from file_faults
    if device and not all(path.startswith("/") for path in files or ()):
        yield bad_value(device, "absolute paths")
    amount = len(files or [""])
    if device and device.key == "MultipleFiles":
        if first(options, "File", "Files") or amount < 2:
            yield device.error("conflict", f"{device} needs two files or more, and no File beside it; use File for one")
        amount = 1
    if "Count" in options:
        setting, count = options["Count"], _count(options["Count"].value)
        if count is None:
            yield setting.error(
                "bad-value", f"{setting} is not valid; give a whole number, with K, M, G, T or P if need be"
            )
        elif files and count != amount and name not in _SHARED:
            yield setting.error("gres-count", f"{setting} does not match the {amount} of {device}; remove Count")
        else:
            amount = count
    if not faults and not file_faults:
        entries.append(Entry(record, nodes, name.lower(), record.value("Type"), files or [], amount))


def _check_types(conf: Document, types: Tuple[str, ...], entries: List[Entry]) -> Iterator[Finding]:
    if set(types) & set(_SHARED) and "gpu" not in types:
        setting = conf.settings["GresTypes"]
        yield setting.error("conflict", f"{setting} shares GPUs, so it needs gpu too; add it")
    for entry in entries:
        if entry.name and entry.name not in conf.words("GresTypes"):
            setting = entry.record.options.get("Name", entry.record.head)
            yield setting.warning("gres-type", f"Slurm ignores {setting}; {_add_to_types(entry.name, types)}")


def _add_to_types(name: str, types: Tuple[str, ...]) -> str:
    close = vocabulary.nearest(name, types)
    return f"add {name} to GresTypes in slurm.conf" + (f", or did you mean {close}?" if close else "")


def _check_together(lines: List[Entry]) -> Iterator[Finding]:
    """The lines that one node reads must be alike for each name."""
    firsts: Dict[str, Entry] = {}
    used: Dict[Tuple[str, str], Entry] = {}
    for entry in lines:
        model, head = firsts.setdefault(entry.name, entry), entry.record.head
        if entry.name and entry is not model:
            for key, differs in (
                ("File", bool(entry.files) != bool(model.files)),
                ("Type", bool(entry.type) != bool(model.type)),
            ):
                if differs:
                    yield head.error("conflict", f"only some of a node's {entry.name} lines have {key}; give it on all")
            if not (entry.files or entry.type or model.files or model.type):
                yield head.error("duplicate", f"a node has two {entry.name} lines with no File or Type; merge them")
        twice = [path for path in entry.files if used.setdefault((entry.name, path), entry) is not entry]
        if twice and "MultipleFiles" not in entry.record.options:
            yield head.error("duplicate", f"{twice[0]} is on two of a node's {entry.name} lines; list each device once")


def _declared(item: str) -> Optional[Declared]:
    name, *parts = item.partition("(")[0].replace(":no_consume", "").split(":")
    amount = _count(parts.pop()) if len(parts) > 1 or (parts and _COUNT.fullmatch(parts[0])) else 1
    return None if amount is None or len(parts) > 1 else Declared(name, parts[0] if parts else "", amount)


def _check_node(
    setting: Setting, names: List[str], lines: List[Entry], gres: Optional[Document], conf: Document
) -> Iterator[Finding]:
    types = tuple(conf.whole_file("GresTypes").items)
    for item in re.findall(r"(?:[^,(]|\([^()]*\))+", setting.value):
        declared = _declared(item)
        if declared is None:
            yield setting.warning("bad-value", f"Slurm misreads {item} in {setting}; write name[:type]:count")
        elif declared.name not in types:
            if not conf.unread:
                message = f"Slurm ignores {declared.name} in {setting}; {_add_to_types(declared.name, types)}"
                yield setting.warning("gres-type", message)
        else:
            if declared.type.isdigit():
                message = f"{item} has the type {declared.type}, which looks like a count; write name[:type]:count"
                yield setting.warning("gres-type", message)
            if not (gres and gres.unread):
                yield from _check_supply(setting, declared, names, lines, gres, conf)


def _check_supply(
    setting: Setting, declared: Declared, names: List[str], lines: List[Entry], gres: Optional[Document], conf: Document
) -> Iterator[Finding]:
    """Slurm takes a plain count on trust, but a GPU must be a device. A node that has too few is made invalid."""
    detector = next((e.record.value("AutoDetect") for e in lines if e.nodes and "AutoDetect" in e.record.options), None)
    detects = (detector or (gres.value("AutoDetect") if gres else "") or "off").lower() != "off"
    named = [entry for entry in lines if entry.name == declared.name]
    if declared.name != "gpu" and not any(entry.files for entry in named):
        return
    if detects or declared.name in _SHARED:
        return
    if gres is None:
        # Each node may have its own.
        message = "there are GPUs but no gres.conf; a node is made invalid unless its own lists them or sets AutoDetect"
        yield conf.settings["GresTypes"].warning("gres-count", message)
        return
    matching = [e for e in named if e.files and (not declared.type or e.type.lower() == declared.type.lower())]
    found = sum(entry.amount for entry in matching)
    wanted = ":".join(part for part in (declared.name, declared.type) if part)
    if found < declared.amount:
        harmless = "config_overrides" in conf.words("SlurmdParameters")
        others = sorted({entry.type for entry in named if entry.type and entry not in matching})
        message = (
            f"{setting} on {shown(names)} declares {declared.amount} {wanted}, but gres.conf gives {found} with a File"
            + (f" (it has the type {', '.join(others)})" if others else "")
            + ", which makes a node invalid; list the devices there, set AutoDetect, or lower the count"
        )
        yield setting.finding(WARNING if harmless else ERROR, "gres-count", message)
    elif found > declared.amount and setting.value.count(declared.name) == 1:
        message = f"{setting} on {shown(names)} leaves {found - declared.amount} {wanted} of gres.conf unused; raise it"
        yield setting.warning("gres-count", message)
