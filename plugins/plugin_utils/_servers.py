"""The controllers and database hosts: their order, and how the other hosts find them.

The record keeps both, so that slurm.conf depends neither on the inventory's order nor on who answers today.
"""

from typing import NamedTuple

from ._control_keys import Server
from ._discovery import Record, own_address
from ._refusal import Verdict
from ._settings import Settings
from ._surveys import Surveys


class Servers(NamedTuple):
    # The primary comes first.
    controllers: list[Server]
    databases: list[Server]


def arrange(settings: Settings, surveys: Surveys, known: Record, record: Record, verdict: Verdict) -> Servers:
    """Also enter them in `record`, unless there has only ever been the one controller."""
    lead = settings.hosts[settings.controller]
    orders = {role: _order(settings, surveys, known, role) for role in ("controller", "database")}
    hosts = list(dict.fromkeys([*orders["controller"], *orders["database"]]))
    found = {lead.name: Server(surveys.controller["hostname"], record.controller_address)}
    if known.servers or len(hosts) > 1:
        remembered = {host: Server(**server) for host, server in known.servers.items()} or found
        by_address = any(server.address for server in remembered.values())
        found = {host: _find(settings, surveys, host, remembered.get(host), by_address, verdict) for host in hosts}
        record.servers = {host: server._asdict() for host, server in found.items()}
        record.orders, record.controller_address = orders, None

    def listed(role: str) -> list[Server]:
        return [
            found[host]._replace(address=settings.hosts[host].address or found[host].address) for host in orders[role]
        ]

    return Servers(listed("controller"), listed("database"))


def assumed_servers(settings: Settings) -> Servers:
    """With no host at hand."""
    return Servers(
        *(
            [Server(host.node_name, host.address) for host in settings.having(role)]
            for role in ("controller", "database")
        )
    )


def _order(settings: Settings, surveys: Surveys, known: Record, role: str) -> list[str]:
    listed = settings.orders[role]
    earlier = known.orders.get(role, [settings.controller] if surveys.established else [])
    return list(dict.fromkeys(host for host in [*earlier, *listed] if host in listed))


def _find(
    settings: Settings, surveys: Surveys, name: str, known: Server | None, by_address: bool, verdict: Verdict
) -> Server:
    host, survey = settings.hosts[name], surveys.of.get(name)
    if not survey:
        if not known:
            verdict.errors.append(f"{name} is new in slurm_controller or slurm_database, so it must be reachable.")
        return known or Server(host.node_name)
    if known and known.hostname == survey["hostname"] and known.address in (None, *survey["addresses"]):
        return known
    has_name = (
        survey["hostname"] == host.node_name and host.node_name not in surveys.controller["controller"]["unresolved"]
    )
    if host.address or (has_name and not by_address):
        return Server(survey["hostname"])
    address = own_address(host, survey)
    if not address and not has_name and name != settings.controller:
        verdict.errors.append(
            f"{name}: the controller cannot resolve {survey['hostname']}, and the host has the addresses "
            f"{', '.join(survey['addresses']) or '(none)'}; set slurm_address to the right one."
        )
    return Server(survey["hostname"], address)
