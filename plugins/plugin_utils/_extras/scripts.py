"""slurm_scripts: prologs and epilogs, as ordered lists."""

from typing import Any

from .. import _input
from .._input import Files
from .._refusal import BadInput, Verdict
from .programs import read_programs
from .runners import JOB_KINDS, Kind, Runner, folder_of, list_runner


def read_scripts(value: Any, files: Files, verdict: Verdict) -> list[Runner]:
    where = "slurm_scripts"
    fields = _input.record(by_own_names(value, where, JOB_KINDS), where, list(JOB_KINDS))
    return read_lists(fields, where, JOB_KINDS, files, verdict)


def by_own_names(value: Any, where: str, kinds: dict[str, Kind]) -> dict[str, Any]:
    """Slurm's key serves as well as our name: TaskProlog for task_prolog."""
    names = {kind.key.lower(): name for name, kind in kinds.items()}
    fields: dict[str, Any] = {}
    for key, item in _input.mapping(value, where).items():
        name = names.get(key.lower(), key.lower())
        if name in fields:
            raise BadInput(f"{where} sets {name} twice, the second time as {key}; keep one.")
        fields[name] = item
    return fields


def read_lists(
    fields: dict[str, Any], where: str, kinds: dict[str, Kind], files: Files, verdict: Verdict
) -> list[Runner]:
    return [
        list_runner(name, f"{where}.{name}", programs)
        for name in kinds
        if (programs := read_programs(fields.get(name), f"{where}.{name}", folder_of(name), files, verdict))
    ]
