"""A playbook that is half done stops every other."""

from typing import Any

from ._refusal import Verdict
from ._surveys import Surveys


def unfinished(surveys: Surveys) -> dict[str, Any]:
    """The note that it left on the controllers, if any."""
    notes = (survey.get("controller", {}).get("unfinished") for survey in (surveys.controller, *surveys.of.values()))
    return next(filter(None, notes), {})


def check_unfinished(surveys: Surveys, verdict: Verdict, playbook: str = "site") -> None:
    other = unfinished(surveys).get("playbook", playbook)
    if other != playbook:
        verdict.errors.append(f"A run of hpcops.slurm.{other} is half done. Run that again first, to finish it.")
