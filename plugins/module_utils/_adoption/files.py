"""The scripts and further files that a config brings into play."""

import glob
import os
import re
import stat
from typing import Any, Dict, Iterator, List, Optional

from .._check import host_needs
from .._commands import run
from .._layout import read_text
from .._lua.plugstack import Stack
from .._mounts import is_local
from .configs import FURTHER, Configs
from .secrets import HIDDEN, seems_secret

MAX_BYTES = 4 << 20
MAX_FILES = 500
_REQUIRE = re.compile(r"""\brequire\s*\(?\s*["']([\w./-]+)["']""")


def read_files(slurm_conf: str, configs: Configs, own_folder: str) -> Dict[str, Any]:
    """A host that is served its config has slurm.conf elsewhere than `own_folder`."""
    folder = os.path.dirname(slurm_conf)
    stack = _stack((configs.values("PlugStackConfig") or [os.path.join(folder, "plugstack.conf")])[-1])
    plugins = stack.plugins if stack else []
    patterns = [*_programs(slurm_conf, configs), *(os.path.join(folder, name) for name in FURTHER)]
    patterns += [word for plugin in plugins for word in plugin.arguments if re.fullmatch(r"/\S+\.lua", word)]
    paths = [path for pattern in patterns for path in sorted(glob.glob(pattern)) if os.path.isfile(path)]
    files: Dict[str, Dict[str, Any]] = {}
    # The list grows by the files that those in it name. A package's program is no concern of ours.
    for path in paths:
        if path not in files and len(files) < MAX_FILES:
            files[path] = {} if not path.startswith((folder, "/etc/")) and _is_packaged(path) else _file(path)
            paths += _named_in(files[path].get("text", ""), folder)
    return {
        "files": {path: file for path, file in files.items() if file},
        "plugins": [
            {"required": plugin.is_required, "path": plugin.path, "args": _shown(plugin.arguments), "file": plugin.file}
            for plugin in plugins
        ],
        # site.yml's plugstack.conf would load these.
        "dormant": [
            path
            for path in sorted(glob.glob(own_folder + "/plugstack.conf.d/*.conf"))
            if not (stack and path in stack.files) and Stack(path, _read, _matches).plugins
        ],
    }


def _shown(arguments: List[str]) -> List[str]:
    return [HIDDEN if seems_secret(word) else word for word in arguments]


def _programs(slurm_conf: str, configs: Configs) -> Iterator[str]:
    yield from (need.name for need in host_needs(configs.texts) if need.kind == "program")
    for value in configs.values("Prolog") + configs.values("Epilog"):
        yield os.path.join(os.path.dirname(slurm_conf), value)


def _stack(path: str) -> Optional[Stack]:
    return Stack(path, _read, _matches) if os.path.isfile(path) else None


def _read(path: str) -> str:
    return read_text(path) or ""


def _matches(pattern: str) -> List[str]:
    return sorted(glob.glob(pattern))


def _named_in(text: str, folder: str) -> List[str]:
    """Scripts beside slurm.conf that a script calls or requires. Data files may be keys, so they are not followed."""
    paths = re.findall(re.escape(folder) + r"/[\w./+-]+", text)
    paths += [os.path.join(folder, name.replace(".", "/") + ".lua") for name in _REQUIRE.findall(text)]
    return [
        os.path.normpath(path)
        for path in paths
        if os.path.isfile(path) and (path.endswith((".lua", ".sh", ".py")) or os.access(path, os.X_OK))
    ]


def _file(path: str) -> Dict[str, Any]:
    """Its text and mode, or why it is not copied."""
    status = os.stat(path)
    if not status.st_mode & stat.S_IROTH:
        return {"why": "users may not read it, so it may hold a secret"}
    if not is_local(path):
        return {"why": "it is on a shared file system"}
    if status.st_size > MAX_BYTES:
        return {"why": f"it is larger than {MAX_BYTES >> 20} MiB"}
    with open(path, "rb") as source:
        try:
            text = source.read().decode()
        except UnicodeDecodeError:
            return {"why": "it is not UTF-8 text"}
    if seems_secret(text):
        return {"why": "it seems to hold a secret"}
    return {"text": text, "mode": stat.S_IMODE(status.st_mode)}


def _is_packaged(path: str) -> bool:
    # dpkg may know a file by its path from before /usr was merged.
    names = {path, os.path.realpath(path), re.sub("^/usr", "", path)}
    return any(run([*query, name]).rc == 0 for query in (["dpkg-query", "--search"], ["rpm", "-qf"]) for name in names)
