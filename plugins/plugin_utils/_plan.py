"""Turn the declarations and the surveys into the calls of each stage."""

from dataclasses import dataclass, field
from typing import Any

from ..module_utils._layout import APPLIED_CONF, RECORD, dumps
from ..module_utils._lock import HOLD_REASON
from ..module_utils._slurm import fault, is_asleep
from ..module_utils._versions import traits
from . import _configless, _lua_rehearsals
from ._access.checks import for_record
from ._changes import NODE, PARTITION, RELOAD, RESTART
from ._declarations import Declarations, File
from ._failover.lead import unproven
from ._firewall.plan import describe_firewalls, plan_firewalls
from ._gpus.review import check_busy_nodes
from ._guards import relies_on_database
from ._installs import plan_installs
from ._limits import refuse_partial_change
from ._model import Cluster
from ._refusal import Verdict, by_message
from ._rehearsal_plan import plan_rehearsals
from ._retirement.options import stored
from ._settings import Settings
from ._spank_supply import plan_plugin
from ._surveys import Surveys, is_member
from ._work import STAGES, Work, compare, describe, empty_work, staged

NEW_NODE_REASON = "new node, not yet put in service"
_MANY = frozenset({"compute", "submit", "login", "served_node"})
Calls = dict[str, dict[str, Any]]  # host -> module arguments


@dataclass
class Plan:
    # Stage -> host -> arguments. File contents stand once, in `contents`.
    calls: dict[str, Calls] = field(default_factory=dict)
    contents: dict[str, str] = field(default_factory=dict)
    summary: list[str] = field(default_factory=list)
    # The hosts that worked before, so that harm to one of them rolls the change back.
    healthy: set[str] = field(default_factory=set)
    # The members that did not work before, and the controller unless it was a working node too.
    broken: set[str] = field(default_factory=set)
    # Node -> its host, and the start time of a slurmd that the change replaces.
    expected: dict[str, tuple[str, int | None]] = field(default_factory=dict)
    # The secrets that some host is to get.
    secrets: set[str] = field(default_factory=set)
    # The database hosts without which the controller must not take the change.
    vital: set[str] = field(default_factory=set)
    # The controllers that must show that they share the state.
    unproven: list[str] = field(default_factory=list)


def make_plan(settings: Settings, surveys: Surveys, cluster: Cluster, declared: Declarations, in_run: set[str]) -> Plan:
    declared.files += _bookkeeping(settings, cluster, declared)
    if settings.control.configless:
        declared.files = _configless.with_stubs(declared.files)
    by_roles = {roles: declared.for_roles(roles) for roles in {host.roles for host in settings.hosts.values()}}
    digests = {roles: _digests(one, cluster) for roles, one in by_roles.items()}
    own = {name: by_roles[host.roles] for name, host in settings.hosts.items() if name in in_run and name in surveys.of}
    lead = settings.hosts[settings.controller].roles
    refuse_partial_change(settings, surveys, cluster, by_roles[lead], digests[lead], in_run)

    cluster_has = surveys.controller["manifest"]["files"]
    works = {
        host: compare(surveys.of[host], own[host], digests[settings.hosts[host].roles], cluster_has) for host in own
    }
    cached = _configless.served_digest(surveys)
    for host in (host for host in works if "served" in settings.hosts[host].roles):
        services = {service.name for service in own[host].services}
        _configless.adjust(works[host], surveys.of[host], services, cluster.for_roles["config_actions"], cached)
    replaced = _order_nodes(settings, surveys, cluster, works)
    verdict = Verdict(settings.consent)
    check_busy_nodes(
        settings, surveys, {host: lost for host, lost in cluster.lost_gpus.items() if host in replaced}, verdict
    )
    verdict.raise_if_refused()
    plan = Plan(calls={stage: {} for stage in (*STAGES, "rollback")})
    plan.calls["install"] = plan_installs(settings, surveys, cluster, own)
    plan.healthy = {host for host in own if _is_healthy(settings, surveys, host, own[host])}
    plan.healthy -= set(cluster.lost_gpus) - {settings.controller}
    own_node = surveys.live_nodes.get(settings.hosts[settings.controller].node_name)
    plan.broken = set(surveys.members) - plan.healthy | (
        set() if own_node and not fault(own_node) else {settings.controller}
    )
    # Of two files with one path, the later is the stub of a served host.
    plan.contents = {file.path: file.content for file in reversed(declared.files) if file.content is not None}
    plan.secrets = {file.secret for work in works.values() for file in work.writes if file.secret}
    plan.unproven = unproven(settings, surveys, any(change.key == "statesavelocation" for change in cluster.changes))
    if not surveys.established or relies_on_database(cluster.changes):
        plan.vital = set(settings.orders["database"])
    shown: set[object] = set()
    for host, work in works.items():
        for stage, call in staged(work, surveys.of[host], own[host].services).items():
            _choose_diffs(call, work, surveys.of[host]["files"], shown)
            _annotate_files(call, work, plan, cluster, cluster_has, surveys.of[host]["manifest"]["files"])
            plan.calls[stage][host] = call
        plan.calls["rollback"][host] = empty_work() | {"services": [service.entry() for service in own[host].services]}
    _instruct_controller(settings, surveys, cluster, plan)
    _instruct_database(settings, surveys, cluster, plan)
    served = _configless.served_paths(declared)
    plan.calls["rehearse"] = plan_rehearsals(settings, surveys, works, plan.healthy, served, bool(cluster.changes))
    _lua_rehearsals.plan(settings, surveys, works, plan.calls["rehearse"], plan.broken)
    plan.calls["plugin"] = plan_plugin(settings, {host: surveys.of[host] for host in own}, plan.calls["rehearse"])
    plan.calls |= plan_firewalls(settings, surveys, cluster.sources["slurm.conf"], own)
    plan.expected = _expected(settings, surveys, works, plan.healthy, replaced)
    if served and RELOAD in cluster.for_roles["config_actions"]["slurmctld"]:
        _expect_fan_out(settings, surveys, cluster, plan, in_run)
    plan.summary = _summary(surveys, cluster, plan, works)
    return plan


def held(cluster: Cluster) -> dict[str, list[str]]:
    """The nodes and partitions on which a job that starts after the rehearsal might be lost."""
    at_risk = [change for change in cluster.changes if change.redefines or (not change.key and change.new is None)]
    return {
        name: sorted({item for change in at_risk if change.kind == kind for item in change.names})
        for name, kind in (("nodes", NODE), ("partitions", PARTITION))
    }


def _digests(declared: Declarations, cluster: Cluster) -> dict[str, str | None]:
    return {file.path: cluster.keys[file.secret].digest if file.secret else file.digest() for file in declared.files}


def _bookkeeping(settings: Settings, cluster: Cluster, declared: Declarations) -> list[File]:
    # With these digests in the record, a change to files that the controller lacks still shows on it.
    common = frozenset.intersection(*(host.roles for host in settings.having("controller")))
    elsewhere = {
        file.path: file.digest()
        for file in declared.files
        if common.isdisjoint(file.hosts) and not _MANY.isdisjoint(file.hosts)
    }
    record = dumps(cluster.record.stored() | stored(settings.retirement) | {"files": elsewhere | for_record(settings)})
    return [
        File(RECORD, ["all"], record, mode="0600", quiet=True),
        File(
            APPLIED_CONF, ["controller"], cluster.sources["slurm.conf"], mode="0600", quiet=True, awaits_controller=True
        ),
    ]


def _is_healthy(settings: Settings, surveys: Surveys, host: str, declared: Declarations) -> bool:
    survey, node = surveys.of[host], surveys.live_nodes.get(settings.hosts[host].node_name)
    if host == settings.controller:
        return surveys.established
    # With slurmctld down, no host worked.
    running = (
        bool(surveys.live_nodes)
        and is_member(survey)
        and all(survey["services"][service.name]["active"] for service in declared.services)
    )
    if "compute" in settings.hosts[host].roles:
        return running and node is not None and not fault(node) and not is_asleep(node)
    return running


def _order_nodes(settings: Settings, surveys: Surveys, cluster: Cluster, works: dict[str, Work]) -> set[str]:
    """Fit the nodes' actions to the controller's, and return the hosts whose slurmd will be a new process."""
    redefined = {name for change in cluster.changes if change.redefines or change.adds_nodes for name in change.names}
    invalidated = {name for change in cluster.changes if change.invalidates_slurmd for name in change.names}
    reconfigures = RELOAD in works.get(settings.controller, Work()).actions.get("slurmctld", ())
    replaced = set()
    for host in settings.having("compute"):
        if (work := works.get(host.name)) is None:
            continue
        if (
            host.node_name in redefined
            and (work.writes or "served" in host.roles)
            and surveys.of[host.name]["services"]["slurmd"]["active"]
        ):
            work.actions["slurmd"] = {RESTART}
            if host.node_name in invalidated:
                work.pause["slurmd"] = cluster.longest_pause
        actions = work.actions.get("slurmd", set())
        if RESTART in actions or (traits(cluster.release).reexecutes and (reconfigures or RELOAD in actions)):
            replaced.add(host.name)
        # An older slurmd dies of a bad config with no word to the controller, so it is watched as it reloads.
        if reconfigures and traits(cluster.release).reexecutes:
            work.drop_reload("slurmd")
    return replaced


def _instruct_controller(settings: Settings, surveys: Surveys, cluster: Cluster, plan: Plan) -> None:
    for service in plan.calls["controller"].get(settings.controller, empty_work())["services"]:
        if service["name"] != "slurmctld":
            continue
        # A state that the variables change wins over the live one, which is otherwise kept.
        states = [change for change in cluster.changes if change.kind == PARTITION and change.key == "state"]
        service["partitions"] = {name: (change.new or "UP").upper() for change in states for name in change.names}
        # Until the change is verified, a rollback could take new nodes away from under their jobs.
        added = [name for change in cluster.changes if change.adds_nodes for name in change.names]
        service["drain"] = {"nodes": added, "reason": NEW_NODE_REASON if settings.new_nodes_drained else HOLD_REASON}


def _instruct_database(settings: Settings, surveys: Surveys, cluster: Cluster, plan: Plan) -> None:
    controllers = [surveys.of[host.name] for host in settings.having("controller") if host.name in surveys.of]
    for call in plan.calls["database"].values():
        for service in (service for service in call["services"] if service["name"] == "slurmdbd"):
            service["cluster"] = {
                "name": cluster.for_roles["name"],
                "id": surveys.controller["controller"]["cluster_id"],
                "addresses": [address for survey in controllers for address in survey["addresses"]],
            }


def _expect_fan_out(settings: Settings, surveys: Surveys, cluster: Cluster, plan: Plan, in_run: set[str]) -> None:
    """Nodes that --limit leaves out get the change all the same, so they are verified like the rest."""
    for host in settings.having("served_node"):
        node = surveys.live_nodes.get(host.node_name)
        if host.name not in in_run and node and node["started"] and not fault(node):
            plan.expected[host.node_name] = (host.name, node["started"] if traits(cluster.release).reexecutes else None)
            plan.healthy.add(host.name)
            plan.broken.discard(host.name)


def _annotate_files(
    call: dict[str, Any], work: Work, plan: Plan, cluster: Cluster, cluster_has: dict[str, str], had: dict[str, str]
) -> None:
    for entry, file in work.written_by(call):
        if file.content != plan.contents.get(file.path):
            entry["content"] = file.content
        if file.secret in cluster.keys and cluster_has.get(file.path, "") == cluster.keys[file.secret].digest:
            # A host that was down during a rotation still has the key that the cluster gave up.
            entry["catches_up"] = had.get(file.path) not in (None, cluster_has[file.path])


def _choose_diffs(call: dict[str, Any], work: Work, found: dict[str, Any], shown: set[object]) -> None:
    """Show each different diff once, however many hosts share it."""
    for entry, file in work.written_by(call):
        version = (file.path, (found.get(file.path) or {}).get("digest"), file.content)
        entry["show"] = not file.quiet and not file.secret and version not in shown
        shown.add(version)


def _expected(
    settings: Settings, surveys: Surveys, works: dict[str, Work], healthy: set[str], replaced: set[str]
) -> dict[str, tuple[str, int | None]]:
    expected = {}
    for host in settings.having("compute"):
        node = surveys.live_nodes.get(host.node_name)
        worked = not surveys.live_nodes or (host.name in healthy and node and not fault(node))
        if host.name in works and (worked or "slurmd" in works[host.name].actions):
            expected[host.node_name] = (host.name, node["started"] if node and host.name in replaced else None)
    return expected


def _summary(surveys: Surveys, cluster: Cluster, plan: Plan, works: dict[str, Work]) -> list[str]:
    sections = {
        "Settings:": [change.describe(cluster.release) for change in cluster.changes],
        "Packages:": by_message(
            (host, "install " + ", ".join(call["packages"]["components"] + call["packages"]["extra"]))
            for host, call in plan.calls["install"].items()
        ),
        "Upgrades:": by_message(
            (host, f"catch up from Slurm {surveys.of[host]['version']} to {call['packages']['versions'][0]}")
            for host, call in plan.calls["install"].items()
            if call["packages"]["is_behind"]
        ),
        "Plugins:": by_message((host, "install the Lua SPANK plugin") for host in plan.calls["plugin"]),
        "Firewall:": describe_firewalls(plan.calls),
        "Hosts:": by_message((host, describe(work, surveys.of[host])) for host, work in works.items() if work),
    }
    return [line for title, lines in sections.items() if lines for line in (title, *("  " + item for item in lines))]
