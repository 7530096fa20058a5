"""What backup, restore and rotate_keys share on the control node."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ..module_utils._hostlist import fold
from ..module_utils._words import abridged
from ._holder import check_locks
from ._inventory import Source
from ._planning import answers
from ._refusal import BadInput, Refusal, Verdict, by_message
from ._run import DONE, Run
from ._surveys import Surveys
from ._unfinished import check_unfinished

_T = TypeVar("_T")
_MOST_SHOWN = 10


@contextlib.contextmanager
def before_any_change() -> Iterator[None]:
    try:
        yield
    except (Refusal, BadInput) as error:
        raise Refusal(f"Nothing was changed.\n{error}") from None


def read_option(run: Run, variables: Source, name: str, reader: Callable[[Any], _T]) -> _T:
    """A variable that only one playbook reads."""
    host = run.get("settings").controller
    try:
        return reader(variables.value(host, name) if name in variables.written(host) else None)
    except BadInput as error:
        raise Refusal(str(error)) from None


def surveyed(run: Run) -> Surveys:
    if left_out := set(run.get("run")["controllers"]) - set(run.hosts_of("survey")):
        raise Refusal(f"--limit leaves out the controller {fold(left_out)}, which this playbook needs.")
    return answers(run)


def check_alone(run: Run, surveys: Surveys, playbook: str, verdict: Verdict) -> None:
    """No other run may be changing the cluster, or have left it half changed."""
    check_locks(surveys, run.get("run")["holder"], verdict)
    check_unfinished(surveys, verdict, playbook)
    # The name of an interrupted change is kept for the site.yml that finishes it.
    change = surveys.locks[surveys.controller_name].get("change") or run.get("run")["holder"]["id"]
    run.put(
        "lock", {"change": change, "serials": {host: lock.get("serial", 0) for host, lock in surveys.locks.items()}}
    )


def lock_hosts(run: Run, part: str, stage: str) -> list[str]:
    """The hosts of a part's stage "lock" or "unlock", whose calls are those of site.yml."""
    if stage == "lock":
        return sorted(run.get("lock")["serials"])
    return [host for host, outcome in run.outcomes(part + ".lock").items() if outcome.status == DONE]


def is_done(run: Run, stage: str) -> bool:
    """Whether a stage has run, and gone well on each of its hosts."""
    return bool(run.hosts_of(stage)) and not failures(run, stage)


def failures(run: Run, *stages: str) -> list[str]:
    lines = by_message(
        (host, outcome.message)
        for stage in stages
        for host, outcome in run.outcomes(stage).items()
        if outcome.status != DONE
    )
    return abridged(lines, _MOST_SHOWN)
