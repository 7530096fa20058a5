"""slurm_status: what the status playbook does beyond printing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _input
from ._refusal import BadInput

PROBLEMS = ("controller", "down", "drained", "drift", "unreachable")
# Someone meant a drain, or has seen it.
UNHEALTHY = frozenset(PROBLEMS) - {"drained"}


@dataclass(frozen=True)
class StatusOptions:
    json: Path | None
    fail_on: frozenset[str]


def read_status_options(value: Any) -> StatusOptions:
    fields = _input.record(value, "slurm_status", ["json", "fail"])
    path = _input.text(fields["json"], "slurm_status.json", expected="a file's path") if "json" in fields else None
    return StatusOptions(Path(path).expanduser() if path else None, _fail_on(fields.get("fail", False)))


def _fail_on(value: Any) -> frozenset[str]:
    where = "slurm_status.fail"
    try:
        if isinstance(value, list) or str(value).strip().lower() in PROBLEMS:
            kinds = frozenset(str(item).strip().lower() for item, __ in _input.sequence(value, where))
            if kinds <= set(PROBLEMS):
                return kinds
        return UNHEALTHY if _input.boolean(value, where) else frozenset()
    except BadInput:
        raise BadInput(
            f"{where} is {_input.shown(value)}; make it true, false or a list out of {', '.join(PROBLEMS)}."
        ) from None
