"""What the Lua and SPANK checker modules share."""

from typing import Any, Callable, List, Tuple

from .._check.model import Finding
from .._check.results import report
from .lexer import LUA_VERSIONS
from .on_host import Host

LUA_VERSION = {"lua_version": {"type": "str", "choices": list(LUA_VERSIONS)}}


def finish(module: Any, check: Callable[[Host], List[Finding]]) -> None:
    def on_this_host() -> Tuple[List[Finding], str]:
        host = Host(module.params["slurm_version"], module.params.get("lua_version"))
        return check(host), host.release

    report(module, on_this_host)
