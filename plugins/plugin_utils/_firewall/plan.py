"""Which ports each host with firewalld is to open before a change, and to close after it."""

from collections.abc import Iterable
from typing import Any

from ...module_utils._firewalld import LAYERS, ports_in, ranges_of
from .._changes import NODE, Meaning
from .._inventory import Host
from .._refusal import Verdict, by_message
from .._settings import Settings
from .._surveys import Surveys, is_member
from .ports import ports_of

OPEN, CLOSE = "firewall.open", "firewall.close"
Found = dict[str, Any]
Calls = dict[str, dict[str, dict[str, Any]]]  # stage -> host -> module arguments


def check_firewalls(settings: Settings, surveys: Surveys, verdict: Verdict) -> None:
    errors, warnings = [], []
    has_range = settings.config.single.get("srunportrange", True) is not None
    for host, found in _firewalled(settings, surveys, surveys.of):
        if "unreadable" in found:
            warnings.append((host.name, f"firewalld did not answer, so no port is opened. {found['unreadable']}"))
        elif unknown := [zone for zone in host.firewall or () if zone not in found["zones"]]:
            known = ", ".join(found["zones"])
            errors.append((host.name, f"slurm_firewall names the zone {unknown[0]!r}, but firewalld has only {known}."))
        elif (zones := _zones(host, found)) is None:
            ways = f"reach it by the zones {' and '.join(sorted(found['arrivals']))}" if found["arrivals"] else ""
            message = f"firewalld is running, and the cluster's hosts {ways or 'cannot be found by name'}, so no port"
            warnings.append((host.name, message + " is opened. Name the zone in slurm_firewall, or make it false."))
        elif zones and not has_range and not host.roles.isdisjoint({"compute", "submit"}):
            warnings.append((host.name, "firewalld will block srun, since slurm_config.SrunPortRange is null."))
        elif zones and "compute" in host.roles and not is_member(surveys.of[host.name]):
            mend = "For MPI over TCP, put the cluster's network in the trusted zone."
            warnings.append((host.name, f"firewalld gets Slurm's ports, but MPI libraries use their own. {mend}"))
    verdict.errors += by_message(errors)
    verdict.warnings += by_message(warnings)


def plan_firewalls(settings: Settings, surveys: Surveys, slurm_conf: str | None, in_run: Iterable[str]) -> Calls:
    calls: Calls = {OPEN: {}, CLOSE: {}}
    hosts = [(host, found) for host, found in _firewalled(settings, surveys, in_run) if "unreadable" not in found]
    conf = Meaning.of(slurm_conf if hosts else None)
    alike: dict[str, tuple[Found | None, Found | None]] = {}
    for host, found in hosts:
        if (zones := _zones(host, found)) is None:
            continue
        node = conf.records[NODE].get(host.node_name, {})
        kind = repr((sorted(host.roles), node.get("port"), host.firewall, zones, found))
        if kind not in alike:
            alike[kind] = _changes(zones, ports_of(settings, host, conf.keys, node), found, bool(host.firewall))
        for stage, call in zip(calls, alike[kind], strict=True):
            calls[stage] |= {host.name: call} if call else {}
    return calls


def describe_firewalls(calls: Calls) -> list[str]:
    lines = []
    for stage, verb in ((OPEN, "open"), (CLOSE, "close")):
        # Hosts that are alike share one call.
        words = {key: _describe(verb, call) for key, call in {id(call): call for call in calls[stage].values()}.items()}
        lines += by_message((host, words[id(call)]) for host, call in calls[stage].items())
    return lines


def _describe(verb: str, call: Found) -> str:
    ports = {zone: ports_in(item for layer in LAYERS for item in at[layer]) for zone, at in call["changes"].items()}
    places = [f"{', '.join(ranges_of(numbers))} in the zone {zone}" for zone, numbers in ports.items() if numbers]
    return f"{verb} TCP {'; '.join(places)}" if places else "forget ports that are closed already"


def _firewalled(settings: Settings, surveys: Surveys, names: Iterable[str]) -> list[tuple[Host, Found]]:
    found = ((settings.hosts[name], surveys.of[name].get("firewall")) for name in names)
    return [(host, firewall) for host, firewall in found if firewall and host.firewall is not None]


def _zones(host: Host, found: Found) -> list[str] | None:
    """The zones to open the ports in, or None if that would be a guess: one of two may face the world."""
    if host.firewall:
        return list(host.firewall)
    arrivals = found["arrivals"]
    if arrivals and all(arrivals.values()):
        return []
    return list(arrivals) if len(arrivals) == 1 else None


def _changes(zones: list[str], ports: set[int], found: Found, is_named: bool) -> tuple[Found | None, Found | None]:
    """The two calls. A port is ours if the permanent config lacked it, and if unwanted stays while it is in use."""
    add, remove, during, after = {}, {}, {}, {}
    for zone in sorted({*zones, *found["opened"]} & set(found["zones"])):
        needed, ours = ports if zone in zones else set(), found["opened"].get(zone, [])
        present = {layer: ports_in(found["zones"][zone][layer]) for layer in LAYERS}
        stale = ports_in(ours) - needed - (ports_in(found["in_use"]) - ports)
        # The zone that was found may be wrong, as when names do not resolve for a moment.
        stale -= set() if is_named else ports
        during[zone] = ports_in(ours) | (needed - present["permanent"])
        after[zone] = during[zone] - stale
        if any(needed - there for there in present.values()):
            add[zone] = {layer: ranges_of(needed - there) for layer, there in present.items()}
        if stale:
            remove[zone] = {layer: ranges_of(stale & there) for layer, there in present.items()}
    return _call("add", add, during), _call("remove", remove, after)


def _call(action: str, changes: Found, opened: dict[str, set[int]]) -> Found | None:
    ours = {zone: ranges_of(ports) for zone, ports in opened.items() if ports}
    return {"action": action, "changes": changes, "opened": ours} if changes else None
