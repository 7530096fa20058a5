"""What the Lua and SPANK checker modules share."""

from typing import Any, Callable, List

from .._check.model import ERROR, Finding
from .lexer import LUA_VERSIONS
from .on_host import Host

PATH_AND_VERSION = {"path": {"type": "path", "required": True}, "slurm_version": {"type": "str"}}
LUA_VERSION = {"lua_version": {"type": "str", "choices": list(LUA_VERSIONS)}}
_REPORTED = ("severity", "rule", "file", "line", "message")


def finish(module: Any, check: Callable[[Host], List[Finding]]) -> None:
    try:
        host = Host(module.params["slurm_version"], module.params.get("lua_version"))
        findings = check(host)
    except OSError as error:
        module.fail_json(msg=f"Cannot read {error.filename}: {error.strerror}", findings=[])
    except ValueError as error:
        module.fail_json(msg=f"Cannot check {module.params['path']}: {error}", findings=[])
    reported = [{field: getattr(finding, field) for field in _REPORTED} for finding in findings]
    result = {"changed": False, "slurm_version": host.release, "findings": reported}
    errors = [f"{f.file}{f':{f.line}' if f.line else ''}: {f.message}" for f in findings if f.severity == ERROR]
    if errors:
        module.fail_json(msg="\n".join([f"Errors for Slurm {host.release}:", *errors]), **result)
    module.exit_json(**result)
