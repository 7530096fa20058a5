"""Have the Lua SPANK plugin ready for a Slurm that is not installed yet."""

import os
from typing import Dict, Optional

from .. import _spank_compile, _spank_plugin
from .._commands import HostError
from .._packages import MANAGERS
from .._spank_compile import BUILT_PACKAGE, Supply
from .packages import Packages
from .places import TREE


def supply(key: str, path: str, sources: Dict[str, str], package: Optional[str], check_mode: bool) -> Supply:
    """Made beforehand, so that a running job's next srun finds a plugin that it can load."""
    packages = Packages()
    pending = packages.pending()
    if package or packages.flavour.base not in pending:
        return Supply({}) if check_mode else _spank_compile.supply(key, packages.plugin_path(path), sources, package)
    if BUILT_PACKAGE in pending:
        return Supply({BUILT_PACKAGE: pending[BUILT_PACKAGE]})
    headers = TREE + "/usr/include"
    if not os.path.exists(headers + "/slurm/spank.h"):
        raise HostError(
            f"The Lua SPANK plugin must be compiled for the new Slurm, but "
            f"{_spank_compile.SLURM_HEADERS[packages.flavour.base]} is not on offer in its version. "
            "Add it to the repository, or name a package of the plugin in slurm_spank_lua.package."
        )
    tools = _spank_compile.toolchain(packages.family, _spank_compile.linked_lua(packages.plugin_folder(TREE) or ""))
    if check_mode and not set(tools.packages) <= set(MANAGERS[packages.family].installed(tools.packages)):
        return Supply({})
    _spank_plugin.install_missing(dict.fromkeys(tools.packages))
    return Supply(dict.fromkeys(tools.at_run_time), _spank_compile.compile_plugin(sources, tools, headers), True)
