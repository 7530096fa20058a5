"""The cluster's hosts, and its variables as its controller sees them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from . import _input
from ._entries import Overrides, overrides_of
from ._firewall.options import Choice, read_firewall
from ._refusal import BadInput, Verdict, by_message
from ._variables import BUILDER_GROUP, GROUPS, PREFIX, VARIABLES

_NEAR_MISS = 0.82
PLAIN_NODE = frozenset({"all", "compute"})


class Source(Protocol):
    """Ansible's variables, in plain types."""

    groups: Mapping[str, list[str]]

    def written(self, host: str) -> Mapping[str, Any]:
        """A host's variables before templating, which is quick."""

    def value(self, host: str, name: str) -> Any:
        """One of them, templated."""


@dataclass(frozen=True)
class Host:
    name: str
    roles: frozenset[str]
    node_name: str
    address: str | None = None
    ssh_address: str | None = None
    node: Overrides | None = None
    firewall: Choice = ()


def read_roles(groups: Mapping[str, list[str]], verdict: Verdict) -> dict[str, frozenset[str]]:
    """Each host's roles. The hosts that users submit from also have the role "submit"."""
    known = [*GROUPS.values(), BUILDER_GROUP]
    for group in groups:
        if group not in known and (meant := _near_miss(group, known)) and not groups.get(meant):
            verdict.errors.append(f"The inventory has a group {group}; did you mean {meant}?")
    controllers = groups.get(GROUPS["controller"], [])
    if not controllers:
        verdict.errors.append("The group slurm_controller holds no host; put one in it, or several for failover.")

    members = {role: groups.get(group, []) for role, group in GROUPS.items()}
    members["submit"] = members["login"] or controllers
    roles: dict[str, set[str]] = {}
    for role, hosts in members.items():
        for host in hosts:
            roles.setdefault(host, {"all"}).add(role)
    return {host: frozenset(roles[host]) for host in sorted(roles)}


def read_hosts(source: Source, roles: dict[str, frozenset[str]], controller: str, verdict: Verdict) -> dict[str, Host]:
    reference = source.written(controller)
    shared = [name for name, variable in VARIABLES.items() if not variable.per_host and name != "slurm_build"]
    hosts, names, strays = {}, set[str](), []
    for host in roles:
        written = source.written(host)
        names.update(name for name in written if name[:5].lower() == "slurm")
        strays += [(host, name) for name in shared if name in written and written[name] != reference.get(name)]
        try:
            hosts[host] = _read_host(source, host, roles[host], written)
        except BadInput as error:
            verdict.errors.append(f"{host}: {error}")
    verdict.errors += by_message(
        (
            host,
            f"{name} differs from the controller's, but it is one setting for the cluster; set it in group_vars/all.",
        )
        for host, name in strays
    )
    for name in sorted(names - set(VARIABLES)):
        if meant := _near_miss(name, list(VARIABLES)):
            verdict.errors.append(f"{name} is no variable of this collection; did you mean {meant}?")
    _refuse_shared_names(hosts, verdict)
    return hosts


def _read_host(source: Source, host: str, roles: frozenset[str], written: Mapping[str, Any]) -> Host:
    def value(name: str) -> Any:
        return source.value(host, name) if name in written else None

    node_name, address, keys = value("slurm_node_name"), value("slurm_address"), value("slurm_node")
    if not node_name:
        if "compute" in roles and host.replace(".", "").isdigit():
            raise BadInput("an address makes no node name; set slurm_node_name.")
        node_name = host.split(".")[0]
    node = overrides_of(keys, "slurm_node", "slurm.conf", "NodeName")
    if "nodename" in node or "name" in node:
        raise BadInput("slurm_node cannot name the node; set slurm_node_name.")
    return Host(
        name=host,
        roles=roles,
        node_name=_input.name(node_name, "slurm_node_name") if "compute" in roles else str(node_name),
        address=_input.text(address, "slurm_address", r"[\w.:-]+", "a host name or an address") if address else None,
        ssh_address=str(written.get("ansible_host", host)),
        node=node,
        firewall=read_firewall(value("slurm_firewall")),
    )


def _refuse_shared_names(hosts: dict[str, Host], verdict: Verdict) -> None:
    owners: dict[str, str] = {}
    for host in hosts.values():
        if "compute" in host.roles and (owner := owners.setdefault(host.node_name, host.name)) != host.name:
            verdict.errors.append(f"{owner} and {host.name} are both the node {host.node_name}; set slurm_node_name.")


def _near_miss(name: str, known: list[str]) -> str | None:
    name = name.replace("-", "_")
    if not name.lower().startswith(PREFIX):
        return None
    meant = _input.nearest(name[len(PREFIX) :], [item.removeprefix(PREFIX) for item in known], _NEAR_MISS)
    return meant and PREFIX + meant
