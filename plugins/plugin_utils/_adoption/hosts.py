"""Which host is which, from the controller's config and from the hosts that have been read."""

import ipaddress
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._hostlist import HostlistError, fold
from .._refusal import Refusal, by_message
from .._variables import GROUPS
from .conf import Conf
from .draft import Draft, Reading

MOST_NODES_SOUGHT = 200
_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.+-]*"


@dataclass(frozen=True)
class Member:
    """A host as the config names it."""

    role: str
    name: str
    hostname: str
    # What the controller connects to, and the address that it finds for that.
    target: str
    address: str | None


@dataclass
class Census:
    readings: dict[str, Reading]
    # Every host of the given inventory, read or not, and how Ansible reaches it.
    given: dict[str, dict[str, Any]]
    controller: str = field(init=False)
    conf: Conf = field(init=False)
    members: list[Member] = field(init=False)

    def __post_init__(self) -> None:
        self.controller = _choose_controller(self.readings, self.given)
        self.lead = self.readings[self.controller]
        self.live: dict[str, Any] = self.lead.get("live") or {"config": {}, "nodes": {}, "partitions": {}}
        try:
            self.conf = Conf.of(self.lead["lines"]["slurm.conf"])
        except HostlistError as error:
            raise Refusal(f"{self.lead['path']} on {self.controller}: {error}.") from None
        self.members = [*self._servers(), *self._nodes()]
        # An address that several hosts have, such as that of a container bridge, tells nothing.
        owners = Counter(address for reading in self.readings.values() for address in reading["addresses"])
        self._by_name = {_short(host): host for host in self.given} | {
            name: host
            for host, reading in self.readings.items()
            for name in (reading["hostname"], *(address for address in reading["addresses"] if owners[address] == 1))
        }

    def host_of(self, member: Member) -> str:
        """Its name in the new inventory."""
        if _short(member.hostname) in self._by_name or member.address in self._by_name:
            return self._by_name.get(_short(member.hostname)) or self._by_name[member.address or ""]
        return self.controller if (member.address or "").startswith("127.") else member.name

    def hosts(self, role: str) -> list[str]:
        return list(dict.fromkeys(self.host_of(member) for member in self.members if member.role == role))

    def connection(self, member: Member) -> dict[str, Any]:
        """A host that was not given is reached as the controller is: by address if that is, else by name."""
        host = self.host_of(member)
        if host in self.given:
            return self.given[host]
        model = self.given[self.controller]
        if _is_address(str(model.get("ansible_host", self.controller))):
            target = member.address or member.target
        else:
            target = member.target if _is_address(member.target) and member.hostname == member.name else member.hostname
        shared = {key: value for key, value in model.items() if key not in ("ansible_host", "ansible_connection")}
        return shared | ({"ansible_host": target} if target != host else {})

    def sought(self) -> dict[str, dict[str, Any]]:
        """The hosts still to read: all servers, and the nodes that answer, one of each kind first."""
        turns, nodes = Counter[object](), []
        for member in self.members:
            if member.role == "compute" and self.live["nodes"].get(member.name, {}).get("answers", True):
                kind = tuple(pair for key, pair in self.conf.nodes[member.name].items() if not key.startswith("node"))
                turns[kind] += 1
                nodes.append((turns[kind], member))
        servers = [member for member in self.members if member.role != "compute" and member.address]
        chosen = [member for __, member in sorted(nodes, key=lambda item: item[0])[:MOST_NODES_SOUGHT]]
        found = {self.host_of(member): self.connection(member) for member in (*chosen, *servers)}
        return {host: connection for host, connection in found.items() if host not in self.given}

    def _member(self, role: str, name: str, hostname: str = "", target: str = "") -> Member:
        target = target or hostname or name
        return Member(role, name, hostname or name, target, self.lead["resolved"].get(target))

    def _servers(self) -> list[Member]:
        value = self.conf.value
        named = [line[0].value.rstrip(")").partition("(")[::2] for line in self.conf.repeated.get("slurmctldhost", [])]
        old = [(value("ControlMachine"), value("ControlAddr")), (value("BackupController"), value("BackupAddr"))]
        servers = [self._member("controller", name, target=address) for name, address in named or old if name]
        if "slurmdbd" in value("AccountingStorageType"):
            names = (value("AccountingStorageHost") or "localhost", value("AccountingStorageBackupHost"))
            servers += [self._member("database", name) for name in names if name]
        return servers

    def _nodes(self) -> list[Member]:
        """Nodes that are no host of their own stay outside the inventory."""
        members = []
        for name, keys in self.conf.nodes.items():
            hostname, target, state = (
                keys[key].value if key in keys else "" for key in ("nodehostname", "nodeaddr", "state")
            )
            member = self._member("compute", name, hostname, target)
            if re.fullmatch(_NAME, name) and member.address and state.upper() not in ("CLOUD", "FUTURE"):
                members.append(member)
        sharing = Counter(member.address for member in members)
        return [member for member in members if sharing[member.address] == 1]


def add_inventory(draft: Draft, census: Census) -> None:
    readings = census.readings
    groups = {role: census.hosts(role) for role in ("controller", "database", "compute")}
    groups["controller"] = list(dict.fromkeys([*groups["controller"], census.controller]))
    foreign = [host for host in groups["database"] if "slurmdbd.conf" not in readings.get(host, {}).get("lines", {})]
    groups["database"] = [host for host in groups["database"] if host not in foreign]
    placed = {host for hosts in groups.values() for host in hosts}
    others = [host for host in readings if host not in placed and host in census.given]
    groups["login"] = [host for host in others if _is_login(readings[host], census.conf)]
    if groups["login"] and census.lead["plugins"]:
        groups["login"].append(census.controller)
    draft.groups = {GROUPS[role]: hosts for role, hosts in groups.items() if hosts}

    listed = {host for hosts in groups.values() for host in hosts}
    draft.host_variables = {host: dict(census.given[host]) for host in groups["login"] + [census.controller]}
    for member in census.members:
        if (host := census.host_of(member)) in listed:
            own = draft.host_variables.setdefault(host, dict(census.connection(member)))
            if member.role == "compute" and (member.name != _short(host) or _is_address(host)):
                own["slurm_node_name"] = member.name

    if outside := set(census.conf.nodes) - {member.name for member in census.members if member.role == "compute"}:
        draft.notes.append(
            f"{fold(outside)}: in slurm_nodes but not in the inventory, as cloud or future nodes, nodes that share a "
            "host, or names that the controller cannot resolve. They must get each new slurm.conf some other way."
        )
    draft.notes += by_message(
        (host, "its slurmdbd.conf could not be read, so slurmdbd stays yours, outside slurm_database.")
        for host in foreign
    )


def _choose_controller(readings: dict[str, Reading], given: dict[str, dict[str, Any]]) -> str:
    """It is one of the given hosts, since the others are reached as it is."""
    found = {host: reading for host, reading in readings.items() if "resolved" in reading and host in given}
    if not found:
        raise Refusal(
            "No host that answered is a controller with a slurm.conf that could be found. Give the controller, "
            "as in: -i ctl, (with the comma). For a slurm.conf in an unusual place, set slurm_adopt.slurm_conf."
        )
    running = {host: reading for host, reading in found.items() if "live" in reading} or found
    clusters = {host: _cluster_name(reading) for host, reading in running.items()}
    if len(set(clusters.values())) > 1:
        listing = "; ".join(by_message((host, name) for host, name in clusters.items()))
        raise Refusal(f"The inventory holds several clusters ({listing}). Give the hosts of one.")
    return next(iter(running))


def _is_login(reading: Reading, conf: Conf) -> bool:
    is_ours = reading["path"] and _cluster_name(reading) == conf.value("ClusterName").lower()
    return bool(is_ours) and not {"slurmd", "slurmctld", "slurmdbd"} & set(reading["running"])


def _cluster_name(reading: Reading) -> str:
    lines = reading["lines"].get("slurm.conf", [])
    return str(next((line[0][1] for line in reversed(lines) if line[0][0].lower() == "clustername"), "")).lower()


def _short(name: str) -> str:
    return name if _is_address(name) else name.split(".")[0]


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True
