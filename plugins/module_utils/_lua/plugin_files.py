"""Whether Slurm could load a SPANK plugin on this host."""

import json
import os
import stat
import sys
from typing import Any, Dict, Iterator, List, Optional, Tuple

from .._check.model import ERROR, WARNING, Finding
from .._commands import run
from .plugstack import Plugin
from .spank_api import HOOKS

# It opens the plugin as Slurm does, and calls none of its hooks. ctypes itself cannot bind lazily.
_CHILD = """
import ctypes, json, os, sys
libc, pointer = ctypes.CDLL(None), ctypes.c_void_p
libc.dlopen.restype = libc.dlsym.restype = pointer
libc.dlerror.restype = ctypes.c_char_p
dlopen, dlsym, dlerror = libc.dlopen, libc.dlsym, libc.dlerror
slurm, path, *names = map(os.fsencode, sys.argv[1:])
found = {}
if slurm:
    dlopen(slurm, os.RTLD_LAZY | os.RTLD_GLOBAL)
for mode in (os.RTLD_NOW, os.RTLD_LAZY):
    plugin = dlopen(path, mode)
    if plugin:
        at = {name.decode(): dlsym(pointer(plugin), name) for name in names}
        found["symbols"] = [name for name in at if at[name]]
        found["version"] = at["plugin_version"] and ctypes.c_uint32.from_address(at["plugin_version"]).value
        break
    found["error"] = dlerror().decode(errors="replace")
os.write(1, ("\\n" + json.dumps(found)).encode())
os._exit(0)
"""
_IDENTITY = {"plugin_name", "plugin_type", "plugin_version"}
_C_HOOKS = [hook for hook in HOOKS if hook != "slurm_spank_slurmd_init"]


def check_plugin(plugin: Plugin, folders: List[str], slurm_library: str, release: Optional[str]) -> Iterator[Finding]:
    """`slurm_library` is "" on a host without Slurm, and `release` None if no version is known."""
    paths = [
        path for path in (os.path.join(folder, plugin.path) for folder in folders or ["/"]) if os.path.exists(path)
    ]
    # Slurm takes the first that loads, and at last leaves the search to the dynamic linker.
    problems = [_problem(path, slurm_library, release) for path in paths or [plugin.path]]
    problem = None if None in problems else problems[0]
    if problem is None:
        return
    rule, message = problem
    if rule == "missing-plugin":
        message += "" if plugin.path.startswith("/") or not folders else f" in {', '.join(folders)}"
        message += "; install it or remove the line"
    if rule in ("missing-plugin", "unloadable-plugin") and not slurm_library:
        message = f"{plugin.path} could not be checked, as this host has no Slurm: {message.partition(';')[0]}"
        yield plugin.finding(WARNING, "unchecked-plugin", message)
    elif rule == "undefined-symbol":
        if slurm_library:
            yield plugin.finding(WARNING, rule, message)
    elif plugin.is_required:
        yield plugin.finding(ERROR, rule, f"{message}. Until then srun, sbatch and slurmd do not start")
    else:
        yield plugin.finding(WARNING, rule, f"{message}. As it is optional, Slurm goes on without it")


def _problem(path: str, slurm_library: str, release: Optional[str]) -> Optional[Tuple[str, str]]:
    if os.path.exists(path) and not os.path.isfile(path):
        return "unloadable-plugin", f"{path} is no regular file; name the plugin's .so"
    found = _probe(path, slurm_library)
    if "symbols" not in found:
        if found["error"].startswith(f"{path}: cannot open") and not os.path.exists(path):
            return "missing-plugin", f"there is no {path}"
        return "unloadable-plugin", f"{path} cannot be loaded ({found['error']}); install what it needs, or rebuild it"
    if not _IDENTITY.issubset(found["symbols"]) or _IDENTITY.issuperset(found["symbols"]):
        return "not-a-plugin", f"{path} is no SPANK plugin; it needs SPANK_PLUGIN() and at least one slurm_spank_* hook"
    built_for = _release(found)
    if release and built_for != release:
        return "plugin-version", f"{path} was built for Slurm {built_for}; rebuild it for {release}"
    closed = closed_to_users(path)
    if closed and slurm_library:
        return "permissions", f"users cannot read {path}; give others access to {closed}"
    if "error" in found:
        return "undefined-symbol", f"{found['error']}, so Slurm dies if the plugin uses it; rebuild the plugin"
    return None


def plugin_version(path: str, slurm_library: str) -> Optional[str]:
    """The Slurm release that any of its plugins was built for."""
    return _release(_probe(path, slurm_library))


def _release(found: Dict[str, Any]) -> Optional[str]:
    number = found.get("version")
    return None if number is None else f"{number >> 16 & 255:02}.{number >> 8 & 255:02}"


def _probe(path: str, slurm_library: str) -> Dict[str, Any]:
    result = run(
        [sys.executable, "-I", "-S", "-c", _CHILD, slurm_library, path, *_IDENTITY, *_C_HOOKS],
        env={"LD_LIBRARY_PATH": ""},
    )
    answer = result.stdout.rpartition("\n")[2]
    if result.rc or not answer.startswith("{"):
        return {"error": f"loading it ended with status {result.rc}"}
    return dict(json.loads(answer))


def closed_to_users(path: str) -> Optional[str]:
    """The file, or a folder above it, that stops an ordinary user's srun."""
    path, needed = os.path.realpath(path), stat.S_IROTH
    while os.path.exists(path) and path != "/":
        if not os.stat(path).st_mode & needed:
            return path
        path, needed = os.path.dirname(path), stat.S_IXOTH
    return None
