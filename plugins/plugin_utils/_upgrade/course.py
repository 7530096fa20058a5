"""The order of an upgrade: which hosts each stage has.

slurmdbd must never be older than slurmctld, nor slurmctld than any other daemon or command, and all of a host's
packages change together. So a host moves at its earliest role's turn, and its other daemons wait for theirs.
"""

from dataclasses import dataclass
from typing import Any

from ...module_utils._client import name_of, values_in
from ...module_utils._hostlist import fold
from .._settings import Settings
from .._surveys import Surveys
from .journal import Journal
from .scope import Scope


@dataclass(frozen=True)
class Course:
    journal: Journal
    stages: dict[str, list[str]]
    # The nodes on controllers and database hosts, whose slurmd waits for the new slurmctld.
    core_nodes: list[str]
    batch_sizes: list[int]
    pauses: bool
    backs_up: bool


def moving_hosts(scope: Scope, fetched: dict[str, dict[str, Any]]) -> list[str]:
    """Those that lack packages, or that an interrupted run has left with a daemon stopped or a node held."""
    return [host for host, found in fetched.items() if found["pending"] or found["stopped"] or host in scope.held]


def primary_of(settings: Settings, surveys: Surveys) -> str:
    first = values_in(surveys.memory["texts"]["slurm.conf"] or "")("SlurmctldHost")[:1]
    names = {surveys.of[host.name]["hostname"]: host.name for host in settings.having("controller")}
    return names.get(name_of(first[0]) if first else "", settings.controller)


def make_course(
    settings: Settings,
    scope: Scope,
    journal: Journal,
    moving: list[str],
    new_packages: set[str],
    first_database: str | None = None,
) -> Course:
    def having(role: str, among: list[str]) -> list[str]:
        return [host for host in among if role in settings.hosts[host].roles]

    def turn(host: str) -> tuple[bool, bool, bool]:
        """What an interrupted run had in hand comes first, and a node that says most of the new Slurm next."""
        return host not in scope.held, host in scope.down, bool(settings.hosts[host].roles & {"submit", "rest"})

    controllers = [host.name for host in settings.having("controller")]
    standbys = [host for host in controllers if host != journal.primary]
    # The first converts the database, before a second slurmdbd starts.
    databases = sorted(having("database", moving), key=lambda host: host != first_database)
    core = list(dict.fromkeys([*databases, *having("controller", moving)]))
    halts = not new_packages.isdisjoint(controllers)
    # A database host that is no controller is converted while slurmctld runs on, and keeps its records for later.
    apart = [] if set(databases) & set(controllers) else databases
    rest = [host for host in moving if host not in core]
    nodes = sorted(having("compute", rest), key=turn)
    core_nodes = having("compute", core)
    stages = {
        "begin": controllers,
        "database": apart,
        "convert": apart,
        "halt_standbys": standbys if halts else [],
        "halt_primary": [journal.primary] if halts else [],
        "controllers": [host for host in core if host not in apart],
        "convert_late": [host for host in databases if host not in apart],
        "start_primary": [journal.primary] if core else [],
        "start_core": list(dict.fromkeys([*standbys, *core])) if core else [],
        "admit_core": [journal.primary] if core_nodes else [],
        "nodes": nodes,
        "others": [host for host in rest if "compute" not in settings.hosts[host].roles],
        "restore": controllers,
        "close": controllers,
    }
    return Course(
        journal=journal,
        stages=stages,
        core_nodes=core_nodes,
        batch_sizes=scope.options.batch_sizes(len(nodes)),
        pauses=scope.options.pause and not journal.has_paused and bool(nodes),
        backs_up=scope.options.backup and not journal.backup and not new_packages.isdisjoint(core),
    )


def describe(course: Course, scope: Scope) -> list[str]:
    journal, stages, (first, later) = course.journal, course.stages, course.batch_sizes
    timeouts = " and ".join(f"{key} to {seconds} s" for key, seconds in scope.options.timeouts.items())
    batches = f"{first} first, then {'a pause, then ' if course.pauses else ''}{later} at a time"
    steps = [
        (course.backs_up, "back up"),
        (True, f"raise {timeouts}"),
        (stages["database"], f"{fold(stages['database'])}: upgrade, and convert the database"),
        (
            stages["halt_primary"],
            f"{fold(stages['begin'])}: stop slurmctld; running jobs go on, and none can be submitted",
        ),
        (stages["controllers"], f"{fold(stages['controllers'])}: upgrade"),
        (stages["convert_late"], f"{fold(stages['convert_late'])}: convert the database"),
        (stages["start_primary"], f"{fold(stages['start_core'])}: start slurmctld, then any other daemon"),
        (stages["nodes"], f"{fold(stages['nodes'])}: upgrade, {batches}"),
        (stages["others"], f"{fold(stages['others'])}: upgrade"),
        (True, "restore the time-outs"),
    ]
    verb = "Going on with the upgrade" if scope.journal.is_open else "Upgrade"
    numbered = enumerate((words for is_due, words in steps if is_due), 1)
    return [f"{verb} from Slurm {journal.old} to {journal.new}:", *(f"  {place}. {words}" for place, words in numbered)]
