"""The site playbook's three calls: compare, add before the controller takes its change, and finish."""

from typing import Any, Callable, Dict, List, Mapping, NamedTuple

from .._commands import HostError
from .._layout import SLURM_CONF
from .._words import abridged
from .changes import REMOVE, as_diff, compare
from .converge import Database, converge, may_harm, needs_usage
from .harm import Harm, Rules, in_use, stranded
from .jobs import Partitions, enforced, read_queue, running_settings
from .state import State, new_database
from .target import final, midway, unknown_tres
from .tree import QOS, AccountingError, Key, Records, members
from .wanted import read_wanted

VARIABLE = "slurm_accounting"
_ENV: Mapping[str, str] = {"SLURM_CONF": SLURM_CONF}


class Request(NamedTuple):
    cluster: str
    accounting: Dict[str, Any]
    # As the new slurm.conf has them.
    enforce: str
    partitions: Partitions
    # Whether slurmdbd has yet to be set up, and whether slurmctld answers.
    is_new: bool
    is_running: bool
    # The users whose jobs may be stranded.
    allowed: List[str]


class Findings(NamedTuple):
    errors: List[str]
    harms: List[Harm]
    tightens: bool


def survey(request: Request, check_mode: bool) -> Dict[str, Any]:
    """Changes nothing. A database that does not answer is a finding, as this run may be the one to mend it."""
    wanted = read_wanted(request.accounting, VARIABLE)
    try:
        state = new_database(request.cluster) if request.is_new else Database(request.cluster, _ENV, wanted).state
        target = final(state, wanted)
        found = _examine(request, state, target)
    except HostError as error:
        return {"unknown": str(error)}
    except AccountingError as error:
        return {"errors": list(error.args)}
    changes, halfway = compare(state.records, target), midway(state, target)
    return {
        **found._asdict(),
        "harms": [list(harm) for harm in found.harms],
        "untracked": unknown_tres(wanted, state.tres),
        "changes": [str(change) for change in changes if change.action != REMOVE],
        "removals": [str(change) for change in changes if change.action == REMOVE],
        "adds": bool(compare(state.records, halfway)),
        "finishes": bool(compare(halfway, target)),
        **({"changed": bool(changes), "diff": as_diff(changes)} if check_mode else {}),
    }


def add(request: Request) -> Dict[str, Any]:
    """Checks again first: the survey may have had to guess at the database, and jobs have come since."""

    def job(database: Database) -> None:
        found = _examine(request, database.state, final(database.state, database.wanted))
        errors = found.errors + [harm.message for harm in found.harms if harm.user not in request.allowed]
        if errors:
            raise AccountingError(*errors)
        database.add()

    return _accounted_for(request, job)


def finish(request: Request) -> Dict[str, Any]:
    return _accounted_for(request, lambda database: converge(database, request.allowed, check_mode=False))


def _accounted_for(request: Request, job: Callable[[Database], object]) -> Dict[str, Any]:
    database = Database(request.cluster, _ENV, read_wanted(request.accounting, VARIABLE))
    try:
        job(database)
    except (AccountingError, HostError) as error:
        made = abridged([f"  {change}" for change in database.made()])
        raise HostError(
            "\n".join([str(error), *(["These changes were made, and stay:", *made] if made else [])])
        ) from error
    changes = database.made()
    return {"changed": bool(changes), "made": [str(change) for change in changes], "diff": as_diff(changes)}


def _examine(request: Request, state: State, target: Records) -> Findings:
    before, enforcing = state.records, enforced(request.enforce)
    errors = [
        f"The partition {partition} names the QOS {name}, which is neither in the database nor in {VARIABLE}.qos; "
        "add it there, or mend the name."
        for partition, named in request.partitions.items()
        for name in sorted(members(",".join(named.values())))
        if Key(QOS, name) not in before and Key(QOS, name) not in target
    ]
    is_risky = may_harm(compare(before, target), before)
    if not request.is_running or not (enforcing or is_risky):
        return Findings(errors + in_use(before, target, [], request.partitions), [], False)
    had = enforced(running_settings(_ENV)["accountingstorageenforce"])
    tightens = not enforcing <= had
    if not (tightens or is_risky):
        return Findings(errors, [], False)
    queue = read_queue(_ENV, "limits" in enforcing and not request.is_new and needs_usage(before, target))
    old = Rules(before, had, queue.partitions)
    harms = stranded(old, Rules(target, enforcing, request.partitions), queue)
    if tightens:
        # Until the run's end the old limits are enforced, which a queued job outlives and a running one may not.
        running = queue._replace(jobs=[job for job in queue.jobs if not job.is_pending])
        harms += stranded(old, Rules(midway(state, target), enforcing, request.partitions), running)
    return Findings(
        errors + in_use(before, target, queue.jobs, request.partitions), list(dict.fromkeys(harms)), tightens
    )
