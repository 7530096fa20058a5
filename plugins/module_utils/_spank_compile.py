"""Find the package of the Lua SPANK plugin for hosts like this one, or compile it for them."""

import os
import re
import tempfile
from typing import Dict, List, NamedTuple, Optional

from . import _dnf, _files, _platforms, _spank_plugin
from ._commands import HostError, must, run
from ._layout import HOME
from ._packages import MANAGERS

BUILT_PACKAGE = "hpcops-spank-lua"
# The package of a flavour's base -> that of its headers.
SLURM_HEADERS = {
    "slurm-smd": "slurm-smd-dev",
    "slurm-wlm-basic-plugins": "libslurm-dev",
    "slurm": "slurm-devel",
    "slurm-ohpc": "slurm-devel-ohpc",
}
_DEFAULT_DEBIAN_LUA = "5.4"


class Supply(NamedTuple):
    """What each host needs: packages with their versions, and the plugin unless a package has it."""

    packages: Dict[str, Optional[str]]
    content: Optional[bytes] = None
    is_new: bool = False


class Toolchain(NamedTuple):
    pkg_config_name: str
    at_run_time: List[str]
    packages: List[str]


def supply(key: str, path: str, sources: Dict[str, str], package: Optional[str]) -> Supply:
    if package:
        return Supply({package: None})
    family = _platforms.detect()[0]
    present = MANAGERS[family].installed([*_platforms.all_packages(family), BUILT_PACKAGE])
    flavour = _platforms.installed_flavour(family, present)
    if not flavour:
        raise HostError("Slurm is not installed.")
    version = present[flavour.base]
    plugin = _spank_plugin.kept(key)
    is_new = plugin is None
    if present.get(BUILT_PACKAGE) == version or (is_new and family == "el" and _is_offered(version)):
        return Supply({BUILT_PACKAGE: version})

    tools = toolchain(family, linked_lua(os.path.dirname(path)))
    if is_new:
        _install_tools({**dict.fromkeys(tools.packages), SLURM_HEADERS[flavour.base]: version})
        plugin = compile_plugin(sources, tools)
        _spank_plugin.prove(plugin, "The compiled plugin")
        _spank_plugin.keep(key, plugin)
    return Supply(dict.fromkeys(tools.at_run_time), plugin, is_new)


def linked_lua(plugin_folder: str) -> Optional[str]:
    """The version of Lua that Slurm links. srun may hold it already, and one process cannot hold two."""
    linked = run(["ldd", *(os.path.join(plugin_folder, name + "_lua.so") for name in ("cli_filter", "job_submit"))])
    found = re.search(r"liblua-?(5\.\d)", linked.stdout)
    return found.group(1) if found else None


def toolchain(family: str, lua: Optional[str]) -> Toolchain:
    if family == "el":
        # rpm itself needs the one Lua that there is.
        return Toolchain("lua", [], ["gcc", "make", "pkgconf", "lua-devel"])
    lua = lua or _DEFAULT_DEBIAN_LUA
    headers = "liblua5.1-0-dev" if lua == "5.1" else f"liblua{lua}-dev"
    return Toolchain("lua" + lua, [f"liblua{lua}-0"], ["gcc", "make", "pkgconf", "libc6-dev", headers])


def _is_offered(version: str) -> bool:
    _dnf.refresh()
    return version in _dnf.available(BUILT_PACKAGE)


def _install_tools(packages: Dict[str, Optional[str]]) -> None:
    try:
        _spank_plugin.install_missing(packages)
    except HostError as error:
        raise HostError(
            f"The Lua SPANK plugin is compiled here, which needs {', '.join(packages)}. Make them available, "
            f"or name a package of the plugin in slurm_spank_lua.package.\n{error}"
        ) from error


def compile_plugin(sources: Dict[str, str], tools: Toolchain, headers: str = "/usr/include") -> bytes:
    with tempfile.TemporaryDirectory(dir=HOME) as folder:
        for name, text in sources.items():
            _files.write(os.path.join(folder, name), text.encode(), "root", "0600")
        flags = ["LUA=" + tools.pkg_config_name, "CPPFLAGS=-I" + headers, "LDFLAGS=-s"]
        must(["make", "--directory", folder, *flags], timeout=600)
        return _files.read(os.path.join(folder, "lua.so")) or b""
