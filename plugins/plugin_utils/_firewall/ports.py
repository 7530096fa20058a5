"""The ports that each host listens on, and the hosts whose traffic shows the cluster's zone."""

import re
from collections.abc import Mapping
from typing import Any

from ...module_utils._firewalld import ports_in
from .._inventory import Host
from .._lines import stated_keys
from .._settings import Settings

# Above the kernel's ephemeral ports, and enough for 1,000 sruns on one host.
SRUN_PORTS = "61000-65000"
_LAST_PORT = 65535
_SLURM_DEFAULTS = {"slurmctldport": "6817", "slurmdport": "6818"}
_SLURMDBD_PORT = "6819"
_LOOPBACK = re.compile(r"(localhost|127\.[\d.]+|\[::1\]):", re.IGNORECASE)
_KEYS = {
    "controller": ["slurmctldport"],
    # A batch script runs srun too, and MPI's plugins take their ports from the same range.
    "compute": ["slurmdport", "srunportrange"],
    "submit": ["srunportrange"],
    # Whether slurmd or sackd fetched the config, the controller tells it of a new one there.
    "served": ["slurmdport"],
}


def needs_srun_range(settings: Settings, surveys: Mapping[str, dict[str, Any]], in_use: dict[str, str]) -> bool:
    """Once set it stays, so that slurm.conf does not depend on which hosts answer."""
    is_walled = any(
        survey.get("firewall") and settings.hosts[host].firewall is not None for host, survey in surveys.items()
    )
    return is_walled or (_is_wanted(settings) and in_use.get("srunportrange") == SRUN_PORTS)


def ports_of(settings: Settings, host: Host, keys: dict[str, str], node: dict[str, str]) -> set[int]:
    """`keys` are those of slurm.conf, and `node` those of the host's line there."""
    values = _SLURM_DEFAULTS | keys | ({"slurmdport": node["port"]} if "port" in node else {})
    named = [values.get(key, "") for role in host.roles for key in _KEYS.get(role, ())]
    if "database" in host.roles:
        stated = settings.control.slurmdbd.get("dbdport")
        named.append(stated.value if stated else _SLURMDBD_PORT)
    if "rest" in host.roles:
        named += [item.rpartition(":")[2] for item in settings.control.rest_listen if not _LOOPBACK.match(item)]
    # What is no port is the checker's to report.
    ports = ports_in(item for item in named if re.fullmatch(r"[0-9]{1,5}(-[0-9]{1,5})?", item))
    return {port for port in ports if 0 < port <= _LAST_PORT}


def peers(settings: Settings) -> list[dict[str, str]] | None:
    """A few hosts that Slurm finds by name. Others, such as login nodes, are often named for a public address."""
    is_alone = len(settings.hosts) == 1 and settings.nodes.keys() <= {settings.hosts[settings.controller].node_name}
    if is_alone or not _is_wanted(settings):
        return None
    nodes = settings.having("compute")
    chosen = {host.name: host for host in (*settings.having("controller"), *nodes[:2], *nodes[-1:])}
    if len(chosen) == 1:
        chosen |= list(settings.hosts.items())[:2]
    return [{"name": _name(settings, host), "ssh": host.ssh_address or host.name} for host in chosen.values()]


def _is_wanted(settings: Settings) -> bool:
    return any(host.firewall is not None for host in settings.hosts.values())


def _name(settings: Settings, host: Host) -> str:
    stated = stated_keys(host, settings.nodes).get("nodeaddr")
    return host.address or (stated.value if stated else host.node_name)
