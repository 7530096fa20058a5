"""Hosts that take their config from the controller.

Each keeps a one-line file in place of a served one. Commands then need no DNS record or variable to find their
config, and jobs that began before the switch still find theirs at the old path.
"""

import posixpath
from dataclasses import replace

from ..module_utils._layout import CONFIG_FOLDER, SERVED_FOLDER, SLURM_CONF, STUB_HEADER, digest
from ._changes import RELOAD, RESTART, Change
from ._declarations import Declarations, File
from ._discovery import Record, Survey
from ._lines import stated_keys
from ._settings import Settings
from ._surveys import Surveys
from ._work import Work

# Every release serves these by name. Anything else is deployed to the hosts directly.
SERVED = frozenset(
    f"{CONFIG_FOLDER}/{name}.conf"
    for name in ("slurm", "acct_gather", "cgroup", "gres", "helpers", "job_container", "mpi", "oci", "topology")
)
# Inside jobs, commands read the served copy of this.
_CLI_FILTER = CONFIG_FOLDER + "/cli_filter.lua"
# The hosts' firewalls and SSH gates go with these.
_TAKEN_UP_BY_HOSTS = ("srunportrange", "prologflags")
_FETCHERS = ("slurmd", "sackd")
_MOST_SAMPLES = 8


def with_stubs(files: list[File]) -> list[File]:
    result = []
    for file in files:
        if file.path in SERVED and file.content is not None:
            stub = f"{STUB_HEADER}Include {SERVED_FOLDER}/{posixpath.basename(file.path)}\n"
            result += [replace(file, hosts=["configured"]), File(file.path, ["served"], stub)]
        elif file.path == _CLI_FILTER:
            result.append(replace(file, notify={"slurmctld": [RELOAD]}))
        else:
            result.append(file)
    return result


def served_paths(declared: Declarations) -> list[str]:
    return [file.path for file in declared.files if file.hosts == ["served"]]


def adjust(work: Work, survey: Survey, services: set[str], actions: dict[str, list[str]], cached: str | None) -> None:
    """A served host has no file of its own to change, so add the restarts that a file would have brought.

    `cached` is the digest of the slurm.conf that the controller serves now.
    """
    for name in services.intersection(_FETCHERS):
        if RESTART in actions.get(name, ()) or (cached and survey["served"] != cached):
            work.actions[name] = {RESTART}
        elif work.actions.get(name) == {RELOAD} and actions.get(name):
            work.drop_reload(name)
    if "slurmrestd" in services and RESTART in actions["slurmrestd"]:
        work.actions["slurmrestd"] = {RESTART}
    work.owes = any(RESTART in actions.get(name, ()) for name in services)
    # Its slurmd must not read a stub before it has been told where to fetch from.
    work.waits = any(file.path == SLURM_CONF for file in work.writes)


def served_digest(surveys: Surveys) -> str | None:
    applied = surveys.memory["applied"]
    return digest(applied.encode()) if applied and surveys.live_nodes else None


def reaches_by_itself(
    settings: Settings, surveys: Surveys, changes: list[Change], actions: dict[str, list[str]]
) -> bool:
    """Whether a reconfigure is all that the other hosts need, and the nodes that were asked really are served."""
    daemons = ["slurmd", *(["slurmrestd"] if settings.having("rest") else [])]
    asked = [surveys.of[host.name] for host in settings.having("served_node") if host.name in surveys.of]
    served = served_digest(surveys)
    return (
        not any(RESTART in actions[name] for name in daemons)
        and not any(change.redefines or change.key in _TAKEN_UP_BY_HOSTS for change in changes)
        and all(survey["served"] == served for survey in asked)
    )


def samples(settings: Settings, surveys: Surveys, in_run: set[str], working: set[str]) -> list[str]:
    """One working node of each kind that --limit leaves out, to check and rehearse the change on."""
    known = Record.of(surveys.memory["record"]).nodes
    kinds: dict[object, str] = {}
    for host in settings.having("compute"):
        if host.name not in in_run and host.node_name in working and (node := known.get(host.node_name)):
            stated = stated_keys(host, settings.nodes).get("gres")
            kinds.setdefault(
                (repr(replace(node, memory=0, hostname=None, address=None)), stated and stated.value), host.name
            )
    return list(kinds.values())[:_MOST_SAMPLES]
