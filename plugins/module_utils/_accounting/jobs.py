"""Ask slurmctld what a change to the accounts has to spare."""

import re
from typing import Dict, FrozenSet, List, Mapping, NamedTuple, Optional

from .._check.values import seconds
from .._commands import must
from . import values
from .tree import ACCOUNT, ASSOCIATION, QOS, Key

_FORMAT = "JobID:|,UserName:|,State:|,Partition:|,QOS:|,TimeLimit:|,tres-alloc:|,Account:"
_PAIR = re.compile(r"(?:^| )(\w+)=(\S*)")
_IMPLIED = {
    "all": "associations,limits,qos,safe,wckeys",
    "safe": "associations,limits",
    "nojobs": "",
    "nosteps": "",
    "none": "",
    "0": "",
}
WALL = "wall"
# Partition -> its QOS, AllowQos and DenyQos, under those keys in lower case.
Partitions = Dict[str, Dict[str, str]]


class Job(NamedTuple):
    id: str
    user: str
    is_pending: bool
    partitions: List[str]
    # A job from before accounting has neither.
    qos: List[str]
    account: str
    minutes: Optional[float]
    tres: Dict[str, int]


class Queue(NamedTuple):
    jobs: List[Job]
    partitions: Partitions
    # The minutes used of each TRES, and of WALL, where they are not zero.
    usage: Dict[Key, Dict[str, float]]


def enforced(setting: str) -> FrozenSet[str]:
    """AccountingStorageEnforce, with what each word implies."""
    words = [word.strip() for word in setting.lower().split(",") if word.strip()]
    numbered = [{"1": "associations", "2": "limits"}.get(word, word) for word in words]
    implied = ",".join(_IMPLIED.get(word, "associations") for word in numbered)
    return frozenset([*numbered, *implied.split(",")]) & {"associations", "limits", "qos", "safe"}


def running_settings(env: Mapping[str, str]) -> Dict[str, str]:
    listing = must(["scontrol", "show", "config"], env=env)
    return {key.lower(): value for key, value in re.findall(r"^(\w+) += (.*)$", listing, re.M)}


def read_queue(env: Mapping[str, str], with_usage: bool) -> Queue:
    jobs = must(["squeue", "--all", "--noheader", "--Format=" + _FORMAT], 300, env)
    partitions = must(["scontrol", "--all", "--oneliner", "show", "partitions"], 300, env)
    usage = must(["scontrol", "--oneliner", "show", "assoc_mgr", "flags=assoc,qos"], 300, env) if with_usage else ""
    lines = [dict(_PAIR.findall(line)) for line in partitions.lower().split("\n") if line.startswith("partitionname=")]
    return Queue(
        parse_jobs(jobs), {line["partitionname"]: qos_of_partition(line) for line in lines}, parse_usage(usage)
    )


def qos_of_partition(settings: Dict[str, str]) -> Dict[str, str]:
    named = {key: settings.get(key, "").lower() for key in ("qos", "allowqos", "denyqos")}
    return {key: names for key, names in named.items() if names not in ("", "n/a", "all")}


def parse_jobs(listing: str) -> List[Job]:
    jobs = []
    for cells in (line.lower().split("|", 7) for line in listing.split("\n") if line.count("|") >= 7):
        number, user, state, partitions, qos, limit, tres, account = (
            "" if cell.strip() in ("(null)", "n/a") else cell.strip() for cell in cells
        )
        length = seconds(limit)
        minutes = length / 60 if length is not None and length < float("inf") else None
        is_pending = state not in ("running", "suspended", "configuring", "completing", "stopped", "signaling")
        names = values.items(qos, "")
        jobs.append(Job(number, user, is_pending, partitions.split(","), names, account, minutes, _amounts(tres)))
    return jobs


def _amounts(tres: str) -> Dict[str, int]:
    # squeue rounds memory to two decimals of its unit.
    def whole(match: "re.Match[str]") -> str:
        return str(int(float(match.group(1)) * 1024 ** "mgtp".index(match.group(2))))

    return values.amounts(re.sub(r"(?<==)([0-9]+\.[0-9]+)([mgtp])", whole, tres))


def parse_usage(listing: str) -> Dict[Key, Dict[str, float]]:
    usage = {}
    for line in listing.split("\n"):
        fields = {name: value.lower() for name, value in _PAIR.findall(line)}
        if "GrpWall" not in fields:
            continue
        name = (fields.get("UserName") or fields.get("QOS") or "").split("(")[0]
        if line.startswith("QOS="):
            key = Key(QOS, name)
        elif fields.get("UserName"):
            key = Key(ASSOCIATION, name, fields["Account"], fields["Partition"])
        else:
            key = Key(ACCOUNT, fields["Account"])
        used = re.findall(r"([^,=]+)=\w+\(([0-9.]+)\)", f"{WALL}={fields['GrpWall']},{fields['GrpTRESMins']}")
        usage[key] = {kind: float(minutes) for kind, minutes in used if float(minutes)}
    return usage
