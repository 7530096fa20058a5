"""Judge the lines that refer to nodes: partitions, node sets and DownNodes."""

import re
from typing import Dict, Iterator, List, Set, Tuple

from . import vocabulary
from .hostlists import read_hostlist
from .model import ERROR, WARNING, Document, Finding, Record, Setting
from .nodes import Nodes
from .settings import is_multifactor
from .values import BUILT_IN_TRES, TRUE, seconds

# Each suggestion compares a name with every node or partition, so only the first few findings get one.
_SUGGESTIONS = 5


def check_partitions(conf: Document, nodes: Nodes) -> Iterator[Finding]:
    yield from _check_members(conf, nodes)
    for record in conf.lines("NodeSet"):
        if record.head.value in nodes.by_name:
            severity = ERROR if conf.release >= "24.11" else WARNING
            yield record.head.finding(severity, "duplicate", f"{record.head} has the name of a node; rename the set")
    for record in conf.lines("DownNodes"):
        names, faults = read_hostlist(record.head, conf.release)
        yield from (fault._replace(severity=WARNING) for fault in faults)
        yield from nodes.undefined(record.head, names or [], WARNING)
    yield from _check_names(conf)
    for record in conf.lines("PartitionName"):
        yield from _check_limits(record)
    if not conf.unread:
        for setting, __, __ in conf.written:
            if setting.key in ("TRESBillingWeights", "TRESWeights") or (
                setting.key == "PriorityWeightTRES" and is_multifactor(conf)
            ):
                yield from _check_weights(setting, conf)


def _check_members(conf: Document, nodes: Nodes) -> Iterator[Finding]:
    sets = {record.head.value for record in conf.lines("NodeSet")}
    used_sets: Set[str] = set()
    suggested = 0
    # Many partitions may have one long hostlist. Its faults, and the nodes that it lacks, by text and severity.
    judged: Dict[Tuple[str, str], Tuple[List[Finding], List[Finding]]] = {}
    for record in conf.lines("PartitionName") + conf.lines("NodeSet"):
        if record.value("Nodes", "ALL").upper() == "ALL":
            continue
        # Slurm looks into a set only when a partition uses it.
        severity = ERROR if record.head.key == "PartitionName" or record.head.value in used_sets else WARNING
        members = record.options["Nodes"]
        if (members.value, severity) not in judged:
            names, faults = read_hostlist(members, conf.release)
            if severity == ERROR:
                used_sets.update(sets.intersection(names or ()))
            # From 24.11, feature{x} and the like name nodes by what they are.
            plain = [name for name in names or () if name not in sets and not ("{" in name and conf.release >= "24.11")]
            undefined = list(nodes.undefined(members, plain, severity, suggested < _SUGGESTIONS))
            suggested += len(undefined)
            judged[members.value, severity] = faults, undefined
        faults, undefined = judged[members.value, severity]
        yield from (members.finding(severity, found.rule, found.message) for found in faults)
        yield from (members.finding(severity, found.rule, f"{record.head} {found.message}") for found in undefined)


def _check_names(conf: Document) -> Iterator[Finding]:
    partitions: Dict[str, Record] = {}
    default = None
    for record in conf.lines("PartitionName"):
        if record.head.value in partitions:
            yield record.head.error("duplicate-partition", f"{record.head} is defined twice; merge or rename them")
        partitions[record.head.value] = record
        if record.value("Default").lower() in TRUE:
            if default:
                message = f"{default} and {record.head} are both the default, and the last one counts; keep one"
                yield record.options["Default"].warning("repeated-key", message)
            default = record.head
    alternates = [record.options["Alternate"] for record in partitions.values() if "Alternate" in record.options]
    undefined = [alternate for alternate in alternates if alternate.value not in partitions and not conf.unread]
    for index, alternate in enumerate(undefined):
        mend = vocabulary.suggestion(alternate.value, tuple(partitions) if index < _SUGGESTIONS else (), "define it")
        yield alternate.warning("undefined-partition", f"{alternate} names no partition; {mend}")


def _check_limits(record: Record) -> Iterator[Finding]:
    default, longest = seconds(record.value("DefaultTime")), seconds(record.value("MaxTime"))
    if default is not None and longest is not None and default > longest:
        setting = record.options["DefaultTime"]
        yield setting.warning(
            "no-effect", f"Slurm ignores {setting}, which is above {record.options['MaxTime']}; lower it"
        )
    for allow, deny in (("AllowAccounts", "DenyAccounts"), ("AllowQos", "DenyQos")):
        if record.value(allow, "ALL").upper() != "ALL" and deny in record.options:
            setting = record.options[deny]
            yield setting.warning("no-effect", f"Slurm ignores {setting} beside {allow}; keep one")


def _check_weights(setting: Setting, conf: Document) -> Iterator[Finding]:
    tracked: Set[str] = {*BUILT_IN_TRES, *conf.words("AccountingStorageTRES")}
    if "gres/gpu" in tracked and conf.release >= "23.02":
        tracked |= {"gres/gpumem", "gres/gpuutil"}
    for item in setting.items:
        name, __, weight = item.partition("=")
        if not re.match(r"[-+.0-9]", weight):
            yield setting.error("bad-value", f"{item} in {setting.key} is not valid; write NAME=NUMBER")
        # slurmdbd's burst buffer and network TRES are not listed in slurm.conf.
        elif name.lower() not in tracked and not name.lower().startswith(("bb/", "ic/")):
            mend = vocabulary.suggestion(name, tuple(sorted(tracked)), "remove it")
            message = f"{setting.key} weighs {name}, which is not tracked; add it to AccountingStorageTRES, or {mend}"
            yield setting.error("undefined-tres", message)
