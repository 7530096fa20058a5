"""A real Lua, in a child process. Slurm's hosts have its library, but often no `lua` program."""

import re
import sys
from typing import Any, List, NamedTuple, Optional

from .._commands import Result, run
from .modules import SearchPath

CPU_SECONDS = 5
MEMORY_MIB = 512
_CHILD = f"""
import ctypes, resource, sys
lua = ctypes.CDLL(sys.argv[1])
code, pointer = sys.stdin.buffer.read(), ctypes.c_void_p
for limit, most in (("CORE", 0), ("CPU", {CPU_SECONDS}), ("AS", {MEMORY_MIB} << 20)):
    resource.setrlimit(getattr(resource, "RLIMIT_" + limit), (most, most))
lua.luaL_newstate.restype, lua.lua_tolstring.restype = pointer, ctypes.c_char_p
state = pointer(lua.luaL_newstate())
lua.luaL_openlibs(state)
call = lua.lua_pcallk if hasattr(lua, "lua_pcallk") else lua.lua_pcall
if lua.luaL_loadstring(state, code) or call(state, 0, 0, 0, None, None):
    sys.exit(lua.lua_tolstring(state, -1, None).decode(errors="replace"))
"""
# Slurm's search path is not the caller's. ";;" stands for Lua's default.
_DEFAULT_PATHS = {
    f"LUA_{kind}{version}": ";;" for kind in ("PATH", "CPATH") for version in ("", "_5_2", "_5_3", "_5_4")
}


class Interpreter(NamedTuple):
    library: str
    version: str
    search_path: SearchPath

    def run(self, code: str) -> Result:
        return _run(self.library, code)


def _run(library: str, code: str) -> Result:
    return run([sys.executable, "-I", "-S", "-c", _CHILD, library], timeout=120, env=_DEFAULT_PATHS, stdin=code)


def load(library: str) -> Optional[Interpreter]:
    answer = _run(library, 'io.write(_VERSION, ";", package.path, ";", package.cpath) io.flush()').stdout.split(";")
    match = re.fullmatch(r"Lua (5\.[1-4])", answer[0])
    return Interpreter(library, match.group(1), SearchPath(answer[1:])) if match else None


def installed(version: str) -> Optional[Interpreter]:
    """By the names that Debian and EL give the library."""
    return load(f"liblua{version}.so.0") or load(f"liblua-{version}.so")


def linked_by(plugins: List[str]) -> Optional[Interpreter]:
    for plugin in plugins:
        match = re.search(r"^\s*liblua\S* => (/\S+)", run(["ldd", plugin]).stdout, re.M)
        if match:
            return load(match.group(1))
    return None


def literal(value: Any) -> str:
    """A Python value as Lua source, in plain ASCII."""
    if isinstance(value, str):
        data = value.encode(errors="replace").decode("latin-1")
        return '"' + re.sub(r'[^ -~]|["\\]', lambda match: f"\\{ord(match.group()):03d}", data) + '"'
    if isinstance(value, dict):
        return "{" + ",".join(f"[{literal(key)}]={literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "{" + ",".join(map(literal, value)) + "}"
    return str(value).lower()
