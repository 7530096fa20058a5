"""What a running slurmctld says, which may be more than its files do."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, Iterable, Optional

from .._accounting.export import export
from .._accounting.state import read_state
from .._commands import HostError, must
from .._slurm import fault, parse_nodes
from .secrets import shown

_PARTITION_KEYS = ("Nodes", "MaxTime", "DefaultTime")


def read_live(slurm_conf: str) -> Dict[str, Any]:
    def ask(*argv: str) -> str:
        return must(argv, timeout=120, env={"SLURM_CONF": slurm_conf, "SLURM_TIME_FORMAT": "%s"})

    config = re.findall(r"^(\w+) *= (.*)", ask("scontrol", "show", "config").partition("\n\n")[0], re.M)
    nodes = parse_nodes(ask("scontrol", "--all", "--future", "--oneliner", "show", "nodes"))
    listing = ask("scontrol", "--all", "--oneliner", "show", "partitions")
    partitions = [dict(re.findall(r"(\w+)=(\S*)", line)) for line in listing.splitlines()]
    settings = {key.lower(): shown(key, value.strip()) for key, value in config}
    return {
        "config": settings,
        "accounts": _accounts(settings, slurm_conf),
        "nodes": {name: {"state": node["state"], "answers": not fault(node)} for name, node in nodes.items()},
        "partitions": {
            fields["PartitionName"]: {key.lower(): fields.get(key, "") for key in _PARTITION_KEYS}
            for fields in partitions
            if "PartitionName" in fields
        },
        "submitters": sorted(set(ask("squeue", "--all", "--noheader", "--Format=AllocNodes:256").split())),
    }


def resolve(names: Iterable[str]) -> Dict[str, Optional[str]]:
    """Each name's address, as the controller sees it."""
    distinct = sorted(set(names))
    with ThreadPoolExecutor(32) as pool:
        return dict(zip(distinct, pool.map(_address, distinct)))


def _accounts(settings: Dict[str, str], slurm_conf: str) -> Dict[str, Any]:
    if "slurmdbd" not in settings["accountingstoragetype"]:
        return {}
    try:
        return export(read_state(settings["clustername"], {"SLURM_CONF": slurm_conf}))
    except HostError as error:
        return {"error": " ".join(str(error).splitlines()[-1:])}


def _address(name: str) -> Optional[str]:
    try:
        return socket.gethostbyname(name)
    except (OSError, UnicodeError):
        return None
