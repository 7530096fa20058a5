"""How each checker module ends."""

from typing import Any, Callable, List, Tuple

from .model import ERROR, Finding

PATH_AND_VERSION = {"path": {"type": "path", "required": True}, "slurm_version": {"type": "str"}}
_REPORTED = ("severity", "rule", "file", "line", "message")


def report(module: Any, check: Callable[[], Tuple[List[Finding], str]]) -> None:
    """`check` gives the findings and the release that they are for."""
    try:
        findings, release = check()
    except OSError as error:
        module.fail_json(msg=f"Cannot read {error.filename}: {error.strerror}", findings=[])
    except ValueError as error:
        module.fail_json(msg=f"Cannot check {module.params['path']}: {error}", findings=[])
    reported = [{field: getattr(finding, field) for field in _REPORTED} for finding in findings]
    result = {"changed": False, "slurm_version": release, "findings": reported}
    errors = [f"{f.file}{f':{f.line}' if f.line else ''}: {f.message}" for f in findings if f.severity == ERROR]
    if errors:
        module.fail_json(msg="\n".join([f"Errors for Slurm {release}:", *errors]), **result)
    module.exit_json(**result)
