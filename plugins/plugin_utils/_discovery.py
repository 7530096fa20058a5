"""What the cluster remembers of its nodes, so that slurm.conf does not depend on who answers today."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..module_utils._hostlist import expand, fold
from ._gpus.record import Gpus, load_gpus, store_gpus
from ._inventory import Host
from ._refusal import Verdict, allow_option, by_message
from ._settings import Settings

Survey = dict[str, Any]
LAYOUT_KEYS = ("CPUs", "Sockets", "CoresPerSocket", "ThreadsPerCore")
_MOST_RESERVED_MB = 8192
# Less than this share of new memory is a new kernel or BIOS, not new hardware.
_MEMORY_GROWTH = 1.1


@dataclass(frozen=True)
class Node:
    layout: tuple[int, ...]
    memory: int
    # These two are set only where the node's name does not serve.
    hostname: str | None = None
    address: str | None = None

    @property
    def hardware(self) -> dict[str, int]:
        return dict(zip(LAYOUT_KEYS, self.layout, strict=True), RealMemory=self.memory)


@dataclass
class Record:
    nodes: dict[str, Node] = field(default_factory=dict)
    controller_address: str | None = None
    # With several controllers or a database host: how to find each, and the order of each kind.
    servers: dict[str, dict[str, Any]] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)
    gpus: dict[str, Gpus] = field(default_factory=dict)

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Record":
        nodes = {
            name: Node(
                tuple(hardware[key] for key in LAYOUT_KEYS),
                hardware["RealMemory"],
                stored["hostnames"].get(name),
                stored["addresses"].get(name),
            )
            for names, hardware in stored.get("nodes", {}).items()
            for name in expand(names)
        }
        return cls(
            nodes,
            stored.get("controller_address"),
            stored.get("servers", {}),
            stored.get("orders", {}),
            load_gpus(stored),
        )

    def stored(self) -> dict[str, Any]:
        alike: dict[Node, list[str]] = {}
        for name, node in self.nodes.items():
            alike.setdefault(Node(node.layout, node.memory), []).append(name)
        return {
            "nodes": {fold(names): node.hardware for node, names in alike.items()},
            "hostnames": {name: node.hostname for name, node in self.nodes.items() if node.hostname},
            "addresses": {name: node.address for name, node in self.nodes.items() if node.address},
            "controller_address": self.controller_address,
            **store_gpus(self.gpus),
            **({"servers": self.servers, "orders": self.orders} if self.servers else {}),
        }


def usable_memory(total: int) -> int:
    """Leave the system 5%, at most 8 GiB, and round down so that small differences change nothing."""
    usable = total - min(total // 20, _MOST_RESERVED_MB)
    return usable - usable % _step(usable)


def _step(memory: int) -> int:
    return 1024 if memory >= 16384 else 256 if memory >= 2048 else 16


def discover(settings: Settings, surveys: dict[str, Survey], known: Record, verdict: Verdict) -> Record:
    """Keep the known nodes as they are, and add those that are seen for the first time."""
    unresolved = set(surveys[settings.controller]["controller"]["unresolved"])
    nodes, found, altered = {}, {}, []
    for host in settings.having("compute"):
        name, survey = host.node_name, surveys.get(host.name)
        old = known.nodes.get(name)
        difference = _difference(host, old, survey) if old and survey else None
        if survey and (not old or (difference and settings.consent.covers("hardware:" + name))):
            needs_address = bool(old.address) if old else name in unresolved
            found[name] = _node(settings, host, survey, needs_address, verdict)
        elif old:
            nodes[name] = old
            altered += [(name, difference)] if difference else []
    if altered:
        consent = allow_option("hardware:" + name for name, __ in altered)
        verdict.warnings += [
            *by_message(altered),
            f"slurm.conf keeps what was known. To take the new hardware: {consent}",
        ]
    _add_alike(nodes, found)

    controller, survey = settings.hosts[settings.controller], surveys[settings.controller]
    has_names = unresolved <= {controller.node_name} and survey["hostname"] == controller.node_name
    needs_address = bool(known.controller_address) if known.nodes else not has_names
    address = (
        known.controller_address if known.controller_address in survey["addresses"] else own_address(controller, survey)
    )
    return Record(nodes, address if needs_address else None)


def _node(settings: Settings, host: Host, survey: Survey, needs_address: bool, verdict: Verdict) -> Node:
    name, hardware = host.node_name, survey["hardware"]
    hostname = survey["hostname"] if survey["hostname"] != name else None
    address = None
    if not (host.address or (host.node or {}).get("nodeaddr") or settings.nodes.get(name, {}).get("nodeaddr")):
        # Slurm falls back on the hostname, so a name that resolves must then be given as the address.
        address = own_address(host, survey) if needs_address else hostname and name
        if needs_address and not address and not hostname and host.name != settings.controller:
            verdict.errors.append(
                f"{host.name}: the controller cannot resolve {name}, and the host has the addresses "
                f"{', '.join(survey['addresses']) or '(none)'}; set slurm_address to the right one."
            )
    return Node(tuple(hardware[key] for key in LAYOUT_KEYS), usable_memory(hardware["RealMemory"]), hostname, address)


def own_address(host: Host, survey: Survey) -> str | None:
    addresses: list[str] = survey["addresses"]
    if host.ssh_address in addresses:
        return host.ssh_address
    return addresses[0] if len(addresses) == 1 else None


def _difference(host: Host, old: Node, survey: Survey) -> str | None:
    now = survey["hardware"]
    changes = [
        f"{key}={now[key]}, not {was}" for key, was in zip(LAYOUT_KEYS, old.layout, strict=True) if now[key] != was
    ]
    if now["RealMemory"] < old.memory or usable_memory(now["RealMemory"]) > old.memory * _MEMORY_GROWTH + _step(
        old.memory
    ):
        changes.append(f"RealMemory={usable_memory(now['RealMemory'])}, not {old.memory}")
    if survey["hostname"] != (old.hostname or host.node_name):
        changes.append(f"the hostname {survey['hostname']}, not {old.hostname or host.node_name}")
    if old.address not in (None, host.node_name, *survey["addresses"]) and not host.address:
        changes.append(f"lost the address {old.address}")
    return "now has " + "; ".join(changes) + "." if changes else None


def _add_alike(nodes: dict[str, Node], found: dict[str, Node]) -> None:
    """Twins that round to neighbouring sizes take the smaller one, so that they share a line."""
    sizes = {(node.layout, node.memory) for node in nodes.values()}
    for name, node in sorted(found.items(), key=lambda item: item[1].memory):
        smaller = node.memory - _step(node.memory)
        twin = (node.layout, node.memory) not in sizes and (node.layout, smaller) in sizes
        nodes[name] = replace(node, memory=smaller) if twin else node
        sizes.add((node.layout, nodes[name].memory))
