"""Read firewalld's zones, find those by which the cluster's hosts arrive, and open or close TCP ports."""

import contextlib
import ipaddress
import os
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any, Dict, Iterable, List, Optional, Set, Tuple

from ._commands import HostError, must, run
from ._layout import HOME, load, read_text, store

OPENED = HOME + "/firewall.json"
LAYERS: Dict[str, List[str]] = {"runtime": [], "permanent": ["--permanent"]}
_ACCEPTED_SOURCE = re.compile(r'^\s*rule family="ipv\d" source address="([^"]+)" accept$', re.M)
Zones = Dict[str, Dict[str, str]]


def ports_in(ranges: Iterable[str]) -> Set[int]:
    """The numbers in ranges such as "6817" and "61000-65000"."""
    bounds = (item.split("-") for item in ranges)
    return {port for ends in bounds for port in range(int(ends[0]), int(ends[-1]) + 1)}


def ranges_of(ports: Set[int]) -> List[str]:
    runs = (
        [port for __, port in group] for __, group in groupby(enumerate(sorted(ports)), lambda pair: pair[1] - pair[0])
    )
    return [str(items[0]) if len(items) == 1 else f"{items[0]}-{items[-1]}" for items in runs]


def survey_firewall(peers: List[Dict[str, str]]) -> Dict[str, Any]:
    """Each peer has the `name` that Slurm knows it by, and the `ssh` address by which Ansible does."""
    questions = (["--list-all-zones"], ["--permanent", "--list-all-zones"], ["--get-default-zone"])
    try:
        with ThreadPoolExecutor(len(questions)) as pool:
            now, kept, default = pool.map(lambda question: must(["firewall-cmd", *question]), questions)
        layers = {"runtime": parse_zones(now), "permanent": parse_zones(kept)}
        arrivals = [found for peer in peers for found in [_arrival(peer, layers["runtime"], default.strip())] if found]
        arrivals = arrivals or _only_way_in(layers["runtime"], default.strip())
    except HostError as error:
        return {"unreadable": str(error)}
    opened = load(OPENED).get("zones", {})
    listening = _listening()
    return {
        "zones": {
            zone: {layer: _tcp_ports(layers[layer].get(zone, {})) for layer in LAYERS} for zone in layers["runtime"]
        },
        # Zone -> whether it lets all those who arrive by it reach any port.
        "arrivals": {zone: all(is_let for name, is_let in arrivals if name == zone) for zone, __ in arrivals},
        "opened": opened,
        "in_use": ranges_of(listening & ports_in(item for ranges in opened.values() for item in ranges)),
    }


def parse_zones(listing: str) -> Zones:
    """The output of --list-all-zones. A rich rule is a line of its own, below its key."""
    zones = {}
    for name, block in re.findall(r"^(\S+).*\n((?:[ \t]+.*\n?)*)", listing, re.M):
        zones[name] = dict(re.findall(r"^  ([\w -]+): ?(.*)", block, re.M))
        zones[name]["accepted"] = " ".join(_ACCEPTED_SOURCE.findall(block))
    return zones


def zone_for(address: str, interface: str, zones: Zones, default: str) -> str:
    """A zone that names the source comes before that of the interface."""
    by_source = (name for name, zone in sorted(zones.items()) if _covers(zone.get("sources", ""), address))
    by_interface = (name for name, zone in zones.items() if interface in zone.get("interfaces", "").split())
    return next(by_source, None) or next(by_interface, default)


def change_ports(action: str, changes: Dict[str, Dict[str, List[str]]], opened: Dict[str, List[str]]) -> None:
    """Add or remove ranges, by zone and layer. Wherever this is interrupted, the stored ranges cover all of ours."""
    os.makedirs(HOME, mode=0o700, exist_ok=True)
    if action == "add":
        store(OPENED, {"zones": opened})
    for zone, layers in changes.items():
        for layer, ranges in layers.items():
            if ranges:
                ports = [f"--{action}-port={item}/tcp" for item in ranges]
                must(["firewall-cmd", *LAYERS[layer], "--zone=" + zone, *ports])
    if action == "remove":
        store(OPENED, {"zones": opened})


def _tcp_ports(zone: Dict[str, str]) -> List[str]:
    return re.findall(r"(?<!\S)(\d+(?:-\d+)?)/tcp", zone.get("ports", ""))


def _arrival(peer: Dict[str, str], zones: Zones, default: str) -> Optional[Tuple[str, bool]]:
    """The zone by which a peer arrives, and whether that lets it in. None for this host itself."""
    named = _address(peer["name"])
    address = named or _address(peer["ssh"])
    route = run(["ip", "route", "get", address]).stdout if address else ""
    interface = re.search(r" dev (\S+)", route)
    # Ansible may come by another network than Slurm, so its address counts only if it is a neighbour's.
    if not address or not interface or interface.group(1) == "lo" or (not named and " via " in route):
        return None
    name = zone_for(address, interface.group(1), zones, default)
    return name, zones[name].get("target") == "ACCEPT" or _covers(zones[name]["accepted"], address)


def _only_way_in(zones: Zones, default: str) -> List[Tuple[str, bool]]:
    """With no peer's address known, only a host with one interface and no zone by source leaves no doubt."""
    interfaces = set(re.findall(r"^\d+: (\S+)", run(["ip", "-o", "address", "show", "scope", "global"]).stdout, re.M))
    if len(interfaces) != 1 or any(zone.get("sources") for zone in zones.values()):
        return []
    name = zone_for("", interfaces.pop(), zones, default)
    return [(name, zones[name].get("target") == "ACCEPT")]


def _address(name: str) -> Optional[str]:
    with contextlib.suppress(OSError, UnicodeError):
        found = sorted(socket.getaddrinfo(name, None), key=lambda item: item[0] != socket.AF_INET)
        return str(found[0][4][0])
    return None


def _covers(sources: str, address: str) -> bool:
    for source in sources.split():
        if source.startswith("ipset:"):
            if _covers(run(["firewall-cmd", "--ipset=" + source[6:], "--get-entries"]).stdout, address):
                return True
            continue
        # A source may also be a MAC address.
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(address) in ipaddress.ip_network(source, strict=False):
                return True
    return False


def _listening() -> Set[int]:
    table = "".join(read_text("/proc/net/" + name) or "" for name in ("tcp", "tcp6"))
    return {int(port, 16) for port in re.findall(r"^\s*\d+: \w+:(\w+) \S+ 0A ", table, re.M)}
