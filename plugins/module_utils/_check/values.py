"""Judge each value by itself: numbers, switches, times, ports and the like."""

import re
from typing import Callable, Dict, Iterator, NamedTuple, Optional, Tuple

from .model import ERROR, WARNING, Document, Finding, Setting, Written

UNLIMITED = ("unlimited", "infinite")
TRUE = ("yes", "up", "true", "1")
BUILT_IN_TRES = ("cpu", "mem", "energy", "node", "billing", "fs/disk", "vmem", "pages")
_FALSE = ("no", "down", "false", "0")
_BITS = {"uint16": 16, "uint32": 32, "uint64": 64}
_INTEGER = re.compile(r"\s*\+?(?:0[xX]([0-9a-fA-F]{1,20})|(0[0-7]{0,30})|([1-9][0-9]{0,30}))([kK]?)")
_FLOAT = re.compile(r"(?i)\s*[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|0x[0-9a-f]+|inf|infinity|nan)|")


class Form(NamedTuple):
    """The values that a key takes. Slurm refuses others (an error), or falls back on something else (a warning)."""

    accepts: Callable[[str], object]
    wanted: str
    severity: str = ERROR


def _matching(pattern: str, wanted: str, severity: str = ERROR) -> Form:
    return Form(re.compile(pattern, re.IGNORECASE | re.ASCII).fullmatch, wanted, severity)


def _each(pattern: str, wanted: str, separators: str = ",") -> Form:
    item = re.compile(pattern)
    return Form(lambda value: all(item.fullmatch(part) for part in re.split(f"[{separators}]", value) if part), wanted)


def _at_least(least: int, severity: str = ERROR) -> Form:
    return Form(lambda value: (integer(value) or 0) >= least, f"{least} or more", severity)


def _port_range(value: str, single: bool) -> bool:
    match = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", value)
    if not match or not match.group(2):
        return bool(match) and single and 0 < int(value) < 65536
    return 0 < int(match.group(1)) < int(match.group(2)) < 65536


def integer(value: str) -> Optional[int]:
    """Read a number as Slurm does: 0x10 is hexadecimal, 010 is octal, and 4k is 4096."""
    if value.lower() in UNLIMITED:
        return 0xFFFFFFFF
    match = _INTEGER.fullmatch(value)
    if not match:
        return None
    hexadecimal, octal, decimal, kilo = match.groups()
    return (int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal)) * (1024 if kilo else 1)


def seconds(value: str) -> Optional[float]:
    """Read minutes, minutes:seconds, hours:minutes:seconds or days-hours[:minutes[:seconds]]."""
    if value.lower() in (*UNLIMITED, "-1"):
        return float("inf")
    match = re.fullmatch(r"(?:([0-9]{1,9})-(?=.)|([0-9]{1,9})-$)?((?:[0-9]{1,9}(?::[0-9]{1,9}){0,2})?)", value)
    if not value or not match:
        return None
    days = match.group(1) or match.group(2)
    parts = [int(part) for part in match.group(3).split(":") if part]
    units = (3600, 60, 1) if days or len(parts) == 3 else (60, 1)
    return int(days or 0) * 86400 + sum(part * unit for part, unit in zip(parts, units))


_TIME = Form(lambda value: seconds(value) is not None, "minutes, [days-]hours:minutes:seconds or UNLIMITED")
_LEVELS = "quiet|fatal|error|info|verbose|debug|debug2|debug3|debug4|debug5"
_LEVEL = _matching(rf"\d.*|{_LEVELS}", "one of " + _LEVELS.replace("|", ", "))
_LIMITS = _each(
    "ALL|NONE|(RLIMIT_)?(AS|CORE|CPU|DATA|FSIZE|MEMLOCK|NOFILE|NPROC|RSS|STACK)",
    "ALL, NONE or a list of limits in capitals, such as MEMLOCK,NOFILE",
)
_TRES = _each(
    "(?i)billing|cpu|energy|mem|node|pages|vmem|(bb|fs|gres|ic|license)/.+", "a list such as gres/gpu,license/matlab"
)
_PURGE = _matching(r"\d+(|m|mo|mon|mont|months?|d|da|days?|h|ho|hou|hours?)", "a number of hours, days or months")
_PERCENT = Form(lambda value: not value.startswith("-"), "a percentage of 0 or more", WARNING)
_STATE = _matching(
    r"DOWN|FUTURE|UNKNOWN|IDLE|ALLOCATED|MIXED|\?|(CLOUD|DRAIN|FAIL).*", "CLOUD, DOWN, DRAIN, FAIL, FUTURE or UNKNOWN"
)
_SHARING = _matching(r"NO|EXCLUSIVE|(YES|FORCE)(:.*)?", "NO, EXCLUSIVE, YES[:count] or FORCE[:count]")
_CPU_BIND = _matching(
    r"(,?(none|off|boards?|sockets?|ldoms?|cores?|threads?|v|verbose))+", "none, socket, ldom, core or thread", WARNING
)
_MINUTES = _matching(r"\d+|UNLIMITED|INFINITE", "a number of minutes or UNLIMITED", WARNING)
# Slurm takes a word here as some number, and then powers idle nodes down.
_SUSPEND = _matching(r"\d+|-1|NONE|INFINITE", "a number of seconds or INFINITE")
_ABSOLUTE = _matching(r"/.*", "an absolute path", WARNING)

# By kind of line and key. A key of slurmdbd.conf or cgroup.conf means the same as its namesake in slurm.conf.
_FORMS: Dict[Tuple[str, str], Form] = {
    ("", "AccountingStorageTRES"): _TRES,
    ("", "BcastExclude"): _each("(?i)none|/.*", "none or a list of absolute paths"),
    ("", "FirstJobId"): _at_least(1),
    ("", "Licenses"): _each(r"[^\s:=]+([:=]\d*)?", "a list of name[:count]", ",;"),
    ("", "MaxDBDMsgs"): _at_least(10000),
    ("", "MaxJobCount"): _at_least(1),
    ("", "MaxJobId"): _at_least(1),
    ("", "MaxNodeCount"): Form(lambda value: (integer(value) or 0) <= 65536, "at most 65536"),
    ("", "MaxStepCount"): _at_least(1),
    ("", "MessageTimeout"): _at_least(1),
    ("", "MpiDefault"): _matching(r"[^/]*|.*none", "the bare name, such as pmix, or srun fails"),
    ("", "MinJobAge"): _at_least(2, WARNING),
    ("", "PluginDir"): _each("/.*", "absolute paths, joined with colons", ":"),
    ("", "PreemptExemptTime"): _TIME,
    ("", "PriorityCalcPeriod"): Form(
        lambda value: 0 < (seconds(value) or 0) < float("inf"), "a time of 1 minute or more"
    ),
    ("", "PriorityDecayHalfLife"): _TIME,
    ("", "PriorityMaxAge"): _TIME,
    ("", "PropagatePrioProcess"): Form(lambda value: integer(value or "0") in (0, 1, 2), "0, 1 or 2"),
    ("", "PropagateResourceLimits"): _LIMITS,
    ("", "PropagateResourceLimitsExcept"): _LIMITS,
    ("", "ReturnToService"): _matching("[012]", "0, 1 or 2", WARNING),
    ("", "SchedulerTimeSlice"): _at_least(5, WARNING),
    ("", "SlurmctldDebug"): _LEVEL,
    ("", "SlurmctldHost"): _matching(r"[^()]+(\([^()]*\))?", "name or name(address)"),
    ("", "SlurmctldPort"): Form(lambda value: _port_range(value, True), "a port, or a range such as 6810-6817"),
    ("", "SlurmctldSyslogDebug"): _LEVEL,
    ("", "SlurmdDebug"): _LEVEL,
    ("", "SlurmdPort"): Form(lambda value: 0 < (integer(value) or 0) < 65536, "a port from 1 to 65535"),
    ("", "SlurmdSpoolDir"): _ABSOLUTE,
    ("", "SlurmdSyslogDebug"): _LEVEL,
    ("", "SrunPortRange"): Form(lambda value: _port_range(value, False), "a range such as 60001-63000", WARNING),
    ("", "StateSaveLocation"): _ABSOLUTE,
    ("", "SuspendTime"): _SUSPEND,
    ("", "TreeWidth"): _at_least(1, WARNING),
    ("", "AllowedRAMSpace"): _PERCENT,
    ("", "AllowedSwapSpace"): _PERCENT,
    ("", "MemorySwappiness"): Form(lambda value: (integer(value) or 0) <= 100, "0 to 100", WARNING),
    ("", "ArchiveDir"): _ABSOLUTE,
    ("", "DebugLevel"): _LEVEL,
    ("", "DebugLevelSyslog"): _LEVEL,
    ("", "MaxQueryTimeRange"): _TIME._replace(severity=WARNING),
    ("DownNodes", "State"): _STATE._replace(severity=WARNING),
    ("NodeName", "CpuBind"): _CPU_BIND,
    ("NodeName", "State"): _STATE,
    ("PartitionName", "CpuBind"): _CPU_BIND,
    ("PartitionName", "DefaultTime"): _TIME,
    ("PartitionName", "Exclusive"): _matching("(,?(NO|NODE|USER|TOPO))+", "NO, NODE, USER or TOPO"),
    ("PartitionName", "MaxTime"): _TIME,
    ("PartitionName", "OverSubscribe"): _SHARING,
    ("PartitionName", "OverTimeLimit"): _MINUTES,
    ("PartitionName", "SelectTypeParameters"): _matching(
        "CR_(Core|Socket).*", "CR_Core[_Memory] or CR_Socket[_Memory]"
    ),
    ("PartitionName", "Shared"): _SHARING,
    ("PartitionName", "State"): _matching("(UP|DOWN|DRAIN|INACTIVE).*", "UP, DOWN, DRAIN or INACTIVE"),
    ("PartitionName", "SuspendTime"): _SUSPEND,
    ("PowerAction", "Location"): _matching("slurmctld|slurmd", "slurmctld or slurmd"),
}


def takes_time(key: str, line_kind: str) -> bool:
    """Whether a key of slurm.conf, in Slurm's spelling, is read by seconds()."""
    return _FORMS.get((line_kind, key)) is _TIME or key == "PriorityCalcPeriod"


def check_values(document: Document) -> Iterator[Finding]:
    for written in document.only_parsed:
        yield from _check_type(written)
    for written in document.written:
        faults = list(_check_type(written))
        yield from faults
        setting = written.setting
        form = _PURGE if re.fullmatch(r"Purge\w+After", setting.key) else _FORMS.get((written.line_kind, setting.key))
        if form and not faults and not form.accepts(setting.value):
            yield bad_value(setting, form.wanted, form.severity)


def bad_value(setting: Setting, wanted: str, severity: str = ERROR) -> Finding:
    verdict = "is not valid" if severity == ERROR else "will not work as meant"
    return setting.finding(severity, "bad-value", f"{setting} {verdict}; give {wanted}")


def _check_type(written: Written) -> Iterator[Finding]:
    setting, value = written.setting, written.setting.value
    if written.type == "boolean":
        if value.lower() not in TRUE + _FALSE:
            yield bad_value(setting, "yes or no")
    elif value.lower() in UNLIMITED or not value:
        return
    elif written.type == "float" and not _FLOAT.fullmatch(value):
        yield bad_value(setting, "a number, with no unit or percent sign")
    elif written.type in _BITS:
        number, largest = integer(value), 2 ** _BITS[written.type] - 1
        if number is None or number > largest or (written.type == "uint16" and value[-1] in "kK"):
            size = "of megabytes" if re.search("Mem|Disk|RAM", setting.key) else f"from 0 to {largest}"
            yield bad_value(setting, f"a whole number {size}, with no unit or leading zero")
        elif re.fullmatch(r"0[0-7]+", value) and number > 7:
            yield setting.warning("bad-value", f"Slurm reads {setting} as octal, that is {number}; drop the zero")
