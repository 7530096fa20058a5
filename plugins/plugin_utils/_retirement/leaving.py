"""The settings as they are without the retired nodes, so that site.yml's own plan takes those out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...module_utils._hostlist import HostlistError, expand, fold
from .. import _input
from .._entries import Entry, Overrides
from .._inventory import Host
from .._lines import Config
from .._refusal import Consent, Refusal
from .._run import Run
from .._settings import Settings
from .._surveys import Surveys
from .._variables import GROUPS
from .options import RECORD_KEY, Retirement

RETURN = "return:"
# The keys of slurm_config and slurm_gres_config whose value is a list of nodes.
_LISTS = frozenset({"downnodes", "nodename", "nodes", "suspendexcnodes"})


def without_retired(run: Run, surveys: Surveys) -> Settings:
    """The run's settings become these, once some host has given the cluster's record."""
    settings: Settings = run.get("settings")
    if settings.retirement or not (surveys.memory["record"] or run.get("retiring")):
        return settings
    retirement = work_out(settings, surveys, bool(run.get("retiring")))
    # Check mode cannot wait for jobs, so it shows the plan that would follow their end.
    awaited = {"job_loss:" + name for name in retirement.leaving if run.get("run")["check_mode"]}
    settings = replace(settings, retirement=retirement, consent=Consent(settings.consent.given | awaited))
    settings = without(settings, retirement) if retirement.nodes else settings
    run.put("settings", settings)
    return settings


def work_out(settings: Settings, surveys: Surveys, is_retiring: bool) -> Retirement:
    earlier = set(expand(surveys.memory["record"].get(RECORD_KEY, "")))
    hosts = {host.node_name: host.name for host in settings.having("compute")}
    defined = {*hosts, *settings.nodes}
    leaving = frozenset(_named(settings, surveys, defined | earlier) if is_retiring else ())
    nodes = leaving | {name for name in earlier if not settings.consent.covers(RETURN + name)}
    if nodes and defined <= nodes:
        raise Refusal(f"With {fold(defined)} retired, the cluster would have no node. Add another first.")
    return Retirement(leaving, nodes, {name: hosts[name] for name in nodes if name in hosts}, nodes & defined)


def without(settings: Settings, retirement: Retirement) -> Settings:
    """Partitions and topology drop them as they do nodes that were never seen."""
    gone, retired_hosts = retirement.nodes, set(retirement.hosts.values())
    hosts = {name: _rest(host) if name in retired_hosts else host for name, host in settings.hosts.items()}
    single: Overrides = {key: entry and _less(entry, gone) for key, entry in settings.config.single.items()}
    return replace(
        settings,
        hosts={name: host for name, host in hosts.items() if host.roles},
        nodes={name: keys for name, keys in settings.nodes.items() if name not in gone},
        config=Config(single, _lines_less(settings.config.repeated, gone)),
        gres=_lines_less(settings.gres, gone),
    )


def _named(settings: Settings, surveys: Surveys, defined: set[str]) -> Iterator[str]:
    if not settings.retire:
        raise Refusal("Name the nodes to retire, as in: -e 'slurm_retire=n[07-09]'")
    if not surveys.live_nodes:
        raise Refusal("slurmctld does not answer, so nothing can be drained. Bring it back first.")
    known, unknown = defined | set(surveys.live_nodes), []
    for name in settings.retire:
        host = settings.hosts.get(name)
        meant = host.node_name if host and host.node_name in known else None
        if name in known and meant not in (None, name):
            raise Refusal(f"slurm_retire: {name} is a node, and also the host of the node {meant}. Use another name.")
        if not meant and name not in known:
            unknown.append(name)
        elif "DYNAMIC" in surveys.live_nodes.get(meant or name, {}).get("state", ""):
            raise Refusal(f"slurm_retire: {name} is a dynamic node, which no file defines. Use scontrol delete.")
        else:
            yield meant or name
    if unknown:
        hint = _input.nearest(unknown[0], known)
        mend = f"did you mean {hint}?" if hint else "give node names or inventory names."
        raise Refusal(f"slurm_retire names {fold(unknown)}, but the cluster has no such node; {mend}")


def _rest(host: Host) -> Host:
    """A host that was nothing but a node has no role left."""
    roles = host.roles - {"compute"}
    return replace(host, roles=roles if roles & set(GROUPS) else frozenset())


def _lines_less(lines: list[list[Entry]], gone: frozenset[str]) -> list[list[Entry]]:
    """A line that is about no node any more is dropped. A set stays, empty, since partitions may name it."""
    return [
        [head, *(_less(entry, gone) or entry._replace(value="") for entry in line[1:])]
        for line in lines
        if (head := _less(line[0], gone))
    ]


def _less(entry: Entry, gone: frozenset[str]) -> Entry | None:
    if entry.key.lower() not in _LISTS:
        return entry
    # SuspendExcNodes may say how many of each list to keep: n[1-9]:2,m[1-4].
    try:
        lists = [(expand(names), number) for names, number in re.findall(r"([^:]+)(?::(\d+))?", entry.value)]
    except HostlistError:
        return entry
    if all(gone.isdisjoint(names) for names, __ in lists):
        return entry
    kept = [(fold(set(names) - gone), number) for names, number in lists]
    value = ",".join(f"{names}:{number}" if number else names for names, number in kept if names)
    return entry._replace(value=value) if value else None
