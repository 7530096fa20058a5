"""Put the Lua SPANK plugin on a host."""

import glob
import os
import tempfile
from typing import Dict, Optional

from . import _files, _platforms
from ._commands import HostError, run
from ._layout import HOME
from ._packages import MANAGERS
from ._spank_state import PROVEN

_PROBE_OPTION = "lua-plugin-loads"
_PROBE_CONF = "ClusterName=probe\nSlurmctldHost=localhost\n"
_PROBE = f'spank_options = {{ {{name = "{_PROBE_OPTION}", usage = "A probe"}} }}\n'


def place(key: str, path: str, packages: Dict[str, Optional[str]], content: Optional[bytes]) -> None:
    """Install the packages and, unless one of them brings the plugin, write `content` as it."""
    try:
        install_missing(packages)
    except HostError as error:
        raise HostError(f"The Lua SPANK plugin needs {', '.join(packages)}, which did not install.\n{error}") from error
    plugin = content or _files.read(path)
    if plugin is None:
        raise HostError(
            f"{' '.join(packages)} is installed, but {path} is missing. Reinstall it, or name the right one."
        )
    prove(plugin, "The compiled plugin" if content else path)
    keep(key, plugin)
    if content:
        _files.write(path, content, "root", "0755")


def install_missing(packages: Dict[str, Optional[str]]) -> None:
    """`packages` maps each name to the version that it must have, if any."""
    manager = MANAGERS[_platforms.detect()[0]]
    present = manager.installed(list(packages)) if packages else {}
    missing = {name: pin for name, pin in packages.items() if name not in present or pin not in (None, present[name])}
    if missing:
        manager.refresh()
        manager.install(missing, {})


def kept(key: str) -> Optional[bytes]:
    return _files.read(os.path.join(PROVEN, key))


def keep(key: str, plugin: bytes) -> None:
    path = os.path.join(PROVEN, key)
    _files.write(path, plugin, "root", "0600")
    for other in set(glob.glob(PROVEN + "/*")) - {path}:
        _files.remove(other)


def prove(plugin: bytes, name: str) -> None:
    """Have this host's srun load the plugin and run a script. It needs no config of the cluster, and no daemon."""
    # Not in /tmp, which may be mounted noexec.
    with tempfile.TemporaryDirectory(dir=HOME) as folder:
        files = {
            "lua.so": plugin,
            "probe.lua": _PROBE.encode(),
            "plugstack.conf": f"required {folder}/lua.so failonerror {folder}/probe.lua\n".encode(),
            "slurm.conf": f"{_PROBE_CONF}PlugStackConfig={folder}/plugstack.conf\n".encode(),
        }
        for file, content in files.items():
            _files.write(os.path.join(folder, file), content, "root", "0700")
        result = run(["srun", "--help"], env={"SLURM_CONF": folder + "/slurm.conf"})
    if _PROBE_OPTION not in result.stdout:
        words = result.stderr.strip().replace(folder + "/", "")
        raise HostError(f"{name} does not work in this host's srun; it must be built for this Slurm.\n{words}")
