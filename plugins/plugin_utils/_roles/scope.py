"""Refuse a plan that holds the changes of a role which the user's play does not list."""

from collections.abc import Iterator
from typing import Any

from ...module_utils._hostlist import fold
from .._access.stages import due_hosts as access_due
from .._accounting import review as accounting
from .._declarations import Declarations
from .._firewall.plan import CLOSE, OPEN
from .._installs import lacking
from .._metrics_run import metrics_due
from .._plan import Plan
from .._refusal import Refusal
from .._run import Run
from .._work import STAGES
from .play import COLLECTION

# The role of what none declares: the account, the repository, ports, and files that are no longer wanted.
_BASE = "config"
_MOST_NAMED = 3
Change = tuple[str, str, str]  # role, host, what


def attribute(run: Run, role: str, declaration: dict[str, Any]) -> None:
    if run.get("listed_roles") is not None:
        by_role: dict[str, Declarations] = run.get("declared_by", default={})
        by_role.setdefault(role.removeprefix(COLLECTION), Declarations()).add(declaration)
        run.put("declared_by", by_role)


def check_listed(run: Run, plan: Plan) -> None:
    if (listed := run.get("listed_roles")) is None:
        return
    missing: dict[str, tuple[set[str], dict[str, None]]] = {}
    for role, host, what in (*_installs(run, plan), *_files_and_services(run, plan), *_own_stages(run, plan)):
        if role not in listed:
            hosts, things = missing.setdefault(role, (set(), {}))
            hosts.add(host)
            things[what] = None
    if missing:
        lines = [
            f"  {COLLECTION}{role}, on {fold(hosts)}: {', '.join(list(things)[:_MOST_NAMED])}"
            + (", ..." if len(things) > _MOST_NAMED else "")
            for role, (hosts, things) in sorted(missing.items())
        ]
        heading = "These roles have changes to make too, and half a change could harm the cluster:"
        raise Refusal("\n".join([heading, *lines, "Add them to the play's `roles`, or run hpcops.slurm.site."]))


def _installs(run: Run, plan: Plan) -> Iterator[Change]:
    settings, surveys, by_role = run.get("settings"), run.get("surveys").of, run.get("declared_by")
    for host in plan.calls["install"]:
        roles, changes = settings.hosts[host].roles, []
        for role, declared in by_role.items():
            components = [package.component for package in declared.packages if not roles.isdisjoint(package.hosts)]
            if components and lacking(surveys[host], components):
                changes.append((role, host, "packages"))
        yield from changes or [(_BASE, host, "packages")]


def _files_and_services(run: Run, plan: Plan) -> Iterator[Change]:
    """As with a handler, the restart of a daemon that runs belongs to the role whose file calls for it."""
    by_role: dict[str, Declarations] = run.get("declared_by")
    surveys, declarations = run.get("surveys").of, by_role.items()
    paths = {file.path: role for role, declared in declarations for file in declared.files}
    paths |= {place.path: role for role, declared in declarations for place in declared.places}
    services = {service.name: role for role, declared in declarations for service in declared.services}
    bookkeeping = {file.path for declared in by_role.values() for file in declared.files if file.quiet}
    for host, call in (item for stage in STAGES for item in plan.calls[stage].items()):
        # The record of the cluster is no role's, and changes with any of them.
        for path in (item["path"] for item in (*call["files"], *call["places"])):
            if path in paths and path not in bookkeeping:
                yield paths[path], host, path
        yield from ((paths.get(path, _BASE), host, path) for path in call["remove"] if path not in bookkeeping)
        yield from ((services.get(name, _BASE), host, name) for name in call["retire"])
        for name in (service["name"] for service in call["services"]):
            state = surveys[host]["services"][name]
            if not (state["active"] and state["enabled"]):
                yield services[name], host, name


def _own_stages(run: Run, plan: Plan) -> Iterator[Change]:
    yield from (("spank", host, "the Lua SPANK plugin") for host in plan.calls["plugin"])
    yield from ((_BASE, host, "the firewall") for host in (*plan.calls[OPEN], *plan.calls[CLOSE]))
    yield from (("metrics", host, "collectd") for host in metrics_due(run))
    yield from (("access", host, "sshd's PAM stack") for host in access_due(run))
    if accounting.is_due(run):
        yield from (("database", host, "the accounts") for host in run.get("settings").orders["database"])
