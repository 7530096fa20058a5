"""The steps of a backup that stay on the control node. Each returns the lines to show."""

from .._input import Files
from .._inventory import Source
from .._operations import before_any_change, check_alone, surveyed
from .._refusal import Refusal, Verdict
from .._run import Run
from . import taking


def begin(run: Run, variables: Source, files: Files) -> list[str]:
    with before_any_change():
        surveys, verdict = surveyed(run), Verdict(run.get("settings").consent)
        check_alone(run, surveys, "backup", verdict)
        if not any(surveys.controller["controller"]["state"].values()):
            verdict.errors.append(
                f"{surveys.controller_name} holds no state of Slurm's, so there is nothing to back up."
            )
        verdict.raise_if_refused()
        taking.request(run, variables)
    return []


def seal(run: Run, variables: Source, files: Files) -> list[str]:
    return taking.seal(run).words.splitlines()


def report(run: Run, variables: Source, files: Files) -> list[str]:
    if problem := taking.result(run).problem:
        raise Refusal(problem)
    return []
