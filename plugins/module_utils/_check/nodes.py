"""Judge NodeName lines, and tell which nodes they define."""

import re
from typing import Dict, Iterator, List, Optional, Set

from .._hostlist import MAX_NAMES
from . import vocabulary
from .hostlists import read_hostlist, shown
from .model import ERROR, WARNING, Document, Finding, Record, Setting, first
from .values import integer


class Nodes:
    def __init__(self, conf: Document) -> None:
        self.by_name: Dict[str, Record] = {}
        self.findings: List[Finding] = []
        # False when a node may be defined where it could not be read.
        self.complete = not conf.unread
        self._release = conf.release
        self._expanded = 0
        for record in conf.lines("NodeName"):
            self.findings.extend(self._add(record))
            self.findings.extend(_check_layout(record))
            if self._expanded > MAX_NAMES:
                message = (
                    f"the NodeName lines name more than {MAX_NAMES:,} nodes, which is the limit; check their ranges"
                )
                self.findings.append(record.head.error("bad-hostlist", message))
                self.complete = False
                break
        most = conf.whole_file("MaxNodeCount")
        if 0 < (integer(most.value) or 0) < len(self.by_name):
            message = f"{most} is below the {len(self.by_name)} nodes that are defined; raise it"
            self.findings.append(most.error("count-mismatch", message))

    def undefined(self, setting: Setting, names: List[str], severity: str, suggest: bool = False) -> Iterator[Finding]:
        missing = [name for name in names if name not in self.by_name]
        if missing and self.complete:
            close = vocabulary.nearest(missing[0], tuple(self.by_name)) if suggest else None
            mend = "define or remove it" + (f" (the nearest node is {close})" if close else "")
            yield setting.finding(
                severity, "undefined-node", f"{setting} names {shown(missing)}, which no NodeName line defines; {mend}"
            )

    def _add(self, record: Record) -> Iterator[Finding]:
        head = record.head
        names, faults = read_hostlist(head, self._release)
        yield from faults
        if names is None:
            self.complete = False
            return
        self._expanded += len(names)
        if not names or head.value.upper() == "ALL":
            yield head.error("bad-value", f"{head} is not a name that a node can have; give another")
        twice: Set[str] = set()
        for name in names:
            if name in self.by_name:
                twice.add(name)
            else:
                self.by_name[name] = record
        if twice:
            earlier = self.by_name[min(twice)].head
            yield head.error("duplicate-node", f"{shown(twice)} is already defined by {earlier}; define each node once")
        for key in ("NodeHostname", "NodeAddr", "BcastAddr", "Port"):
            if record.value(key):
                yield from self._check_count(record.options[key], head, len(names))

    def _check_count(self, setting: Setting, head: Setting, nodes: int) -> Iterator[Finding]:
        is_port = setting.key == "Port"
        listed = setting._replace(value=f"[{setting.value}]") if is_port and "[" not in setting.value else setting
        values, faults = read_hostlist(listed, self._release)
        yield from faults
        if values is None:
            return
        if len(values) not in (1, nodes):
            message = f"{setting} has {len(values)} values for the {nodes} of {head}; give one for each node"
            spare = setting.key == "NodeHostname" and len(values) > nodes and self._release < "24.11"
            yield setting.finding(WARNING if spare else ERROR, "count-mismatch", message)
        elif is_port and not all(re.fullmatch("[0-9]{1,9}", port) and 0 < int(port) < 65536 for port in values):
            yield setting.error("bad-value", f"{setting} is not valid; give ports from 1 to 65535")


def _check_layout(record: Record) -> Iterator[Finding]:
    """Slurm mends each of these by itself and logs it, so the node differs from what was written."""
    options = record.options

    def number(*keys: str) -> Optional[int]:
        setting = first(options, *keys)
        return integer(setting.value) if setting else None

    for key in ("Boards", "Sockets", "SocketsPerBoard", "CoresPerSocket", "ThreadsPerCore", "CPUs"):
        if number(key) == 0:
            yield options[key].warning("cpu-layout", f"Slurm takes {key}=0 as 1; give the real number")
    if "Sockets" in options and "SocketsPerBoard" in options:
        yield options["Sockets"].warning("cpu-layout", "Slurm ignores Sockets beside SocketsPerBoard; keep one")
    boards, cores, threads = number("Boards") or 1, number("CoresPerSocket") or 1, number("ThreadsPerCore") or 1
    cpus, written = number("CPUs", "Procs"), first(options, "CPUs", "Procs")
    sockets = boards * (number("SocketsPerBoard") or 0) or number("Sockets")
    if not sockets:
        sockets = cpus // (cores * threads) if cpus and cpus % (cores * threads) == 0 else boards
    total = sockets * cores * threads
    if written and cpus and cpus not in (sockets, sockets * cores, total):
        layout = f"{sockets} sockets x {cores} cores x {threads} threads"
        message = (
            f"{written} does not fit {layout} on {record.head}, so Slurm uses {total}; copy the line from `slurmd -C`"
        )
        yield written.warning("cpu-layout", message)
        cpus = total
    if (number("CoreSpecCount") or 0) >= sockets * cores:
        setting = options["CoreSpecCount"]
        yield setting.warning("cpu-layout", f"{setting} leaves none of {sockets * cores} cores for jobs; lower it")
    if any(int(cpu) >= (cpus or total) for cpu in re.findall(r"[0-9]{1,9}", record.value("CPUSpecList"))):
        setting = options["CPUSpecList"]
        yield setting.warning("cpu-layout", f"Slurm ignores {setting}; the CPUs are 0 to {(cpus or total) - 1}")
    if (number("MemSpecLimit") or 0) >= (number("RealMemory") or 1):
        setting = options["MemSpecLimit"]
        yield setting.warning("bad-value", f"Slurm ignores {setting}; give less than RealMemory")
