"""slurm_health_check: a check on an interval, whose failure drains its node."""

import posixpath
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...module_utils._lock import HOLD_REASON
from .. import _input
from .._entries import Entry, entry_of
from .._input import Files
from .._refusal import BadInput
from .programs import KEYS, program_of
from .runners import HEADER, HEALTH_CHECK, Runner, folder_of

REASON_PREFIX = "health check: "
_WHERE = "slurm_health_check"
_BODY = Path(__file__).parents[3] / "roles" / "scripts" / "files" / "health_check.sh"
_INTERVAL = 300
# Slurm kills the runner after 60 s, and it needs some of them to drain the node.
_MOST_SECONDS = 50


@dataclass(frozen=True)
class HealthCheck:
    runner: Runner
    keys: list[Entry]
    seconds: int


def read_health_check(value: Any, files: Files) -> HealthCheck | None:
    if not value:
        return None
    known = [*KEYS, "interval", "states", "timeout", "drain", "resume"]
    fields = {"script": value} if isinstance(value, str) else _input.record(value, _WHERE, known)
    program = program_of(fields, _WHERE, folder_of(HEALTH_CHECK), files)
    # NHC drains and resumes nodes itself, and takes any other reason for an administrator's.
    is_nhc = posixpath.basename(program.path) in ("nhc", "nhc-wrapper")
    drain = _input.boolean(fields.get("drain", not is_nhc), _WHERE + ".drain")
    resume = _input.boolean(fields.get("resume", False), _WHERE + ".resume")
    if resume and not drain:
        raise BadInput(f"{_WHERE}.resume ends only the drains that {_WHERE}.drain makes; set both, or remove resume.")
    seconds = _seconds(fields, "timeout", _MOST_SECONDS, _MOST_SECONDS)
    keys = [Entry("HealthCheckInterval", str(_seconds(fields, "interval", _INTERVAL, 65533)), _WHERE + ".interval")]
    if fields.get("states"):
        keys.append(entry_of("HealthCheckNodeState", fields["states"], _WHERE + ".states", "slurm.conf"))

    switches = {"drain": drain, "resume": resume, "deployed": program.text is not None}
    variables = {"seconds": str(seconds), "prefix": REASON_PREFIX, "hold": HOLD_REASON}
    variables |= {name: "yes" if is_on else "no" for name, is_on in switches.items()}
    lines = [*(f"{name}={shlex.quote(item)}" for name, item in variables.items()), "set -- " + program.command]
    text = HEADER + "\n".join([*lines, "", _BODY.read_text()])
    return HealthCheck(Runner(HEALTH_CHECK, _WHERE, [program], text), keys, seconds)


def _seconds(fields: dict[str, Any], key: str, default: int, most: int) -> int:
    seconds = _input.number(fields.get(key, default), f"{_WHERE}.{key}")
    if not 1 <= seconds <= most:
        raise BadInput(f"{_WHERE}.{key} is {seconds}; make it from 1 to {most} seconds.")
    return seconds
