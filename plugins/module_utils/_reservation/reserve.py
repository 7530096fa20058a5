"""Create, update or delete a reservation."""

from datetime import datetime, timedelta
from typing import Any, Dict, List, Optional, Set

from .._accounting import values
from .._accounting.tree import joined, members
from .._check.values import seconds
from .._commands import HostError, must
from .._hostlist import expand
from .._words import abridged
from .settings import Settings, flag_names, listed, stated
from .times import REPEATS, Span, moment, next_turn

_TIMES = ("StartTime", "EndTime", "Duration")
_KEPT_FOR_LIFE = {"OVERLAP", "TIME_FLOAT", "REPLACE", "REPLACE_DOWN", "NO_HOLD_JOBS_AFTER_END", "FORCE_START"}
_ENV = {"SLURM_TIME_FORMAT": "standard"}


def reserve(options: Dict[str, Any], check_mode: bool) -> Dict[str, Any]:
    try:
        name = values.spelt_name(options["name"])
    except ValueError as expected:
        raise HostError(f"name is {options['name']!r}; make it {expected}.") from None
    wanted, live = stated(options), _live(name)
    before: Settings = {}
    after: Settings = {}
    if options["state"] == "absent":
        verb, before = "delete", {key: value for key, value in (live or {}).items() if value}
        _spare_jobs(name, "Slurm does not delete a reservation that has jobs." if live else "")
    elif live is None:
        verb, after = "create", creation(wanted, datetime.now())
    else:
        verb, after = "update", update(live, wanted, datetime.now())
        before = {key: live[key] for key in after}
        lost = "" if options["allow_job_loss"] else ", ".join(losses(live, after))
        _spare_jobs(name, lost and f"This would take from the jobs' {lost}; wait, or set `allow_job_loss: true`.")
    if (before or after) and not check_mode:
        sent = dict(after, Flags=_flag_changes(before, after)) if verb == "update" and "Flags" in after else after
        must(["scontrol", verb, f"ReservationName={name}", *(f"{key}={value}" for key, value in sent.items())], 120)
    return {"changed": bool(before or after), "diff": {"before": _text(before), "after": _text(after)}}


def creation(wanted: Settings, now: datetime) -> Settings:
    """Nothing, for a reservation that is over: Slurm has deleted it, and it is not to come back."""
    if not {"EndTime", "Duration"} & wanted.keys():
        raise HostError("A new reservation needs `duration` or `end_time`; add one.")
    if not any(wanted.get(key) for key in ("Users", "Groups", "Accounts")):
        raise HostError("A new reservation needs `users`, `groups` or `accounts`; add one, such as `users: root`.")
    found = {"StartTime": "now", **{key: value for key, value in wanted.items() if value}}
    span = _span(wanted, now)
    end = span.end if span else moment(wanted.get("EndTime", "now"))
    if end and end <= now:
        return {}
    if span:
        if span.start < now and flag_names(wanted) & REPEATS:
            # Slurm takes no start in the past, and would repeat a shortened turn for ever.
            span = next_turn(span, flag_names(wanted), span.end)
        found.pop("Duration", None)
        found.update(StartTime="now" if span.start < now else span.start.isoformat(), EndTime=span.end.isoformat())
    return found


def update(live: Settings, wanted: Settings, now: datetime) -> Settings:
    """The settings that differ. A relative time, such as now, counts only at creation."""
    if "Flags" in wanted and "PART_NODES" in flag_names(live) and wanted.get("Nodes", "ALL") == "ALL":
        # Slurm adds it by itself to all the nodes of a partition.
        wanted = dict(wanted, Flags=joined(members(wanted["Flags"]) | {"PART_NODES"}))
    found = {key: value for key, value in wanted.items() if key not in _TIMES and value != live[key]}
    if found.get("Nodes") == live["AllNodes"] == "ALL":
        del found["Nodes"]
    start, end = moment(live["StartTime"]) or now, moment(live["EndTime"]) or now
    timing = {"Flags": live["Flags"], "Duration": live["Duration"], **wanted}
    span = _span(timing, now)
    if span and flag_names(timing) & REPEATS and span.start <= now < start:
        span = next_turn(span, flag_names(timing), span.end)
    if span and span.start != start and max(span.start, start) > now:
        found["StartTime"] = "now" if span.start < now else span.start.isoformat()
    wanted_end = span.end if span else moment(wanted.get("EndTime", "now"))
    if wanted_end and {"EndTime", "Duration"} & wanted.keys():
        if wanted_end != end or "StartTime" in found:
            found["EndTime"] = wanted_end.isoformat()
    elif wanted.get("Duration", live["Duration"]) != live["Duration"]:
        found["Duration"] = wanted["Duration"]
    had, has = flag_names(live), flag_names({**live, **found})
    fixed = (had - has) & _KEPT_FOR_LIFE | (has - had) & {"TIME_FLOAT"}
    if fixed:
        raise HostError(f"flags: Slurm cannot change {', '.join(sorted(fixed))} here; delete the reservation first.")
    return found


def losses(live: Settings, changes: Settings) -> List[str]:
    """What an update takes away, on which jobs in the reservation may rely."""
    new = {**live, **changes}
    shrinks = {
        "time": new["EndTime"] < live["EndTime"]
        or (seconds(new["Duration"]) or 0) < (seconds(live["Duration"]) or 0)
        or "StartTime" in changes,
        "nodes": (new["Nodes"] != "ALL" and not _names(live["Nodes"]) <= _names(new["Nodes"]))
        or any(int(new[key] or 0) < int(live[key] or 0) for key in ("NodeCnt", "CoreCnt"))
        or bool({"PartitionName", "Features"} & changes.keys()),
        "licenses": not members(live["Licenses"]) <= members(new["Licenses"]),
        "access": any(_bars_someone(live[key], new[key]) for key in ("Users", "Groups", "Accounts")),
    }
    return [what for what, is_less in shrinks.items() if is_less]


def _bars_someone(old: str, new: str) -> bool:
    if new.startswith("-"):
        return not members(new) <= members(old)
    return not members(old) <= members(new)


def _names(hostlist: str) -> Set[str]:
    return set(expand(hostlist)) if hostlist else set()


def _span(wanted: Settings, now: datetime) -> Optional[Span]:
    """The present or next turn, if the times are absolute."""
    start, end = moment(wanted.get("StartTime", "now")), moment(wanted.get("EndTime", "now"))
    if start and "EndTime" not in wanted:
        end = start + timedelta(seconds=seconds(wanted["Duration"]) or 0)
    if start and end and end <= start:
        raise HostError(f"The reservation would end at {end.isoformat()}, not after its start; mend the times.")
    return next_turn(Span(start, end), flag_names(wanted), now) if start and end else None


def _flag_changes(before: Settings, after: Settings) -> str:
    added = members(after["Flags"]) - members(before["Flags"])
    dropped = flag_names(before) - flag_names(after)
    return ",".join([*("-" + flag for flag in sorted(dropped)), *("+" + flag for flag in sorted(added))])


def _live(name: str) -> Optional[Settings]:
    lines = must(["scontrol", "--oneliner", "show", "reservations"], 120, _ENV).split("\n")
    return next((listed(line) for line in lines if line.startswith(f"ReservationName={name} ")), None)


def _spare_jobs(name: str, why: str) -> None:
    argv = ["squeue", "--all", "--noheader", "--format=  %i (%u, %T)", f"--reservation={name}"]
    jobs = must(argv, 120).splitlines() if why else []
    if jobs:
        raise HostError("\n".join([f"Nothing was changed. {why} Jobs in {name}:", *abridged(jobs, 10)]))


def _text(settings: Settings) -> str:
    return "".join(f"{key}={value}\n" for key, value in settings.items() if key != "AllNodes")
