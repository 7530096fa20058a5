"""A reservation's settings in one spelling, whether a person or scontrol wrote them."""

import re
from typing import Any, Dict, Set

from .._accounting import values
from .._commands import HostError
from .._hostlist import HostlistError, expand, fold
from .times import moment

Settings = Dict[str, str]
_FLAGS = [
    *(
        "ANY_NODES",
        "DAILY",
        "FLEX",
        "FORCE_START",
        "HOURLY",
        "IGNORE_JOBS",
        "MAGNETIC",
        "MAINT",
        "OVERLAP",
        "PART_NODES",
    ),
    *("NO_HOLD_JOBS_AFTER_END", "PURGE_COMP", "REPLACE", "REPLACE_DOWN", "STATIC", "TIME_FLOAT", "USER_DELETE"),
    *("WEEKDAY", "WEEKEND", "WEEKLY"),
]
_flag = values.choice(_FLAGS, maintenance="MAINT", static_alloc="STATIC", license_only="ANY_NODES")
_SET_BY_SLURM = ("SPEC_NODES", "ALL_NODES")
_PURGE_DEFAULT = "5"


def _flags(value: Any) -> str:
    found = set()
    for item in values.items(value, "a list of flags"):
        name, __, wait = item.partition("=")
        flag = _flag(name)
        found.add(f"{flag}={values.exact_time(wait or _PURGE_DEFAULT)}" if flag == "PURGE_COMP" else flag)
    return ",".join(sorted(found))


def _people(value: Any) -> str:
    """A leading dash bars the name."""
    found = {values.signed_name(item, "-") for item in values.items(value, "a list of names")}
    if len({item[0] == "-" for item in found}) > 1:
        raise ValueError("names that are all let in, or all barred with a dash")
    return ",".join(sorted(found))


def _nodes(value: Any) -> str:
    text = ",".join(values.items(value, "a hostlist"))
    try:
        return "ALL" if text.upper() == "ALL" else fold(set(expand(text))) if text else ""
    except HostlistError as error:
        raise ValueError(f"a hostlist ({error})") from None


def _licenses(value: Any) -> str:
    matches = [re.fullmatch(r"([\w.@+-]+)(?:[:*](\d+))?", item) for item in values.items(value, "a list")]
    if not all(matches):
        raise ValueError("a list such as matlab:2")
    return ",".join(sorted(f"{match.group(1)}:{int(match.group(2) or 1)}" for match in matches if match))


def _time(value: Any) -> str:
    text = values.text(value, "a time")
    found = moment(text)
    return found.isoformat() if found else text


def _line(value: Any) -> str:
    if re.search(r"[\x00-\x1f]", str(value)):
        raise ValueError("one line of text")
    return str(value).strip()


# The module's option -> scontrol's key, and its reader.
OPTIONS = {
    "start_time": ("StartTime", _time),
    "end_time": ("EndTime", _time),
    "duration": ("Duration", lambda value: values.wall_time(value) or "365-00:00:00"),
    "nodes": ("Nodes", _nodes),
    "node_count": ("NodeCnt", values.count),
    "core_count": ("CoreCnt", values.count),
    "partition": ("PartitionName", values.spelt_name),
    "features": ("Features", _line),
    "licenses": ("Licenses", _licenses),
    "users": ("Users", _people),
    "groups": ("Groups", _people),
    "accounts": ("Accounts", lambda value: _people(value).lower()),
    "flags": ("Flags", _flags),
    "max_start_delay": ("MaxStartDelay", values.exact_time),
    "comment": ("Comment", _line),
}


def stated(options: Dict[str, Any]) -> Settings:
    found = {}
    for option, (key, read) in OPTIONS.items():
        try:
            if options.get(option) is not None:
                found[key] = read(options[option])
        except ValueError as expected:
            raise HostError(f"{option} is {options[option]!r}; make it {expected}.") from None
    return found


def listed(line: str) -> Settings:
    """One line of `scontrol --oneliner show reservations`."""
    line, __, comment = line.partition(" Comment=")
    found = {key: "" if value == "(null)" else value for key, value in re.findall(r"(?:^| )(\w+)=(\S*)", line)}
    flags = set(values.items(found["Flags"], ""))
    settings = {key: found.get(key, "") for key, __ in OPTIONS.values()}
    settings.update({key: ",".join(sorted(values.items(found[key], ""))) for key in ("Users", "Groups", "Accounts")})
    settings.update(Nodes=_nodes(found["Nodes"]), Licenses=_licenses(found["Licenses"]), Comment=comment.strip())
    settings.update(Flags=",".join(sorted(flags.difference(_SET_BY_SLURM))))
    settings["AllNodes"] = "ALL" if flags & {"ALL_NODES", "PART_NODES"} else ""
    return settings


def flag_names(settings: Settings) -> Set[str]:
    return {flag.partition("=")[0] for flag in values.items(settings.get("Flags"), "")}
