"""Fetch and install new debs through a private copy of apt's sources and lists."""

import glob
import os
import shutil
from typing import Dict, List, Optional

from .. import _apt, _files
from .._commands import must, run
from .._install import key_text
from .._packages import HOLD_BACK
from .places import KEY, PACKAGES, WORK

_SOURCES, _LISTS = WORK + "/sources", WORK + "/lists"
_PRIVATE = [
    *("-o", "Dir::Etc::SourceParts=" + _SOURCES, "-o", "Dir::State::Lists=" + _LISTS),
    *("-o", "Dir::Cache=" + WORK, "-o", "Dir::Cache::archives=" + PACKAGES),
]
_APT_GET = [*_apt.APT_GET, *_PRIVATE]
_INSTALL = [*_apt.INSTALL_OPTIONS, "--allow-downgrades", "--allow-change-held-packages", "install", "--"]


def origins() -> Dict[str, str]:
    """The source package of each package that is installed, if only by half."""
    listing = must(["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${source:Package}\n"])
    rows = (line.split() for line in listing.splitlines())
    return {name: source for status, name, source in rows if status not in ("not-installed", "config-files")}


def files_of(names: List[str]) -> List[str]:
    return run(["dpkg-query", "--listfiles", "--", *names]).stdout.splitlines()


class Source:
    def __init__(self, repository: Optional[Dict[str, str]]) -> None:
        self._repository = repository

    def open(self) -> str:
        """Return apt's complaints. A source that is down matters only if a package then cannot be found."""
        for folder in (_SOURCES, _LISTS, PACKAGES):
            _files.make_folder(folder)
        for path in set(glob.glob(os.path.dirname(_apt.SOURCE) + "/*")) - {_apt.SOURCE}:
            os.symlink(path, os.path.join(_SOURCES, os.path.basename(path)))
        # With these, apt downloads only the indexes that have changed.
        for path in filter(os.path.isfile, glob.glob("/var/lib/apt/lists/*_*")):
            shutil.copy2(path, _LISTS)
        if self._repository:
            url, key = self._repository["url"], key_text(self._repository["gpg_key"])
            own = os.path.join(_SOURCES, os.path.basename(_apt.SOURCE))
            for path, text in _apt.repository_files(url, key, own, KEY).items():
                _files.write(path, text.encode(), "root", "0644")
        return run([*_APT_GET, "update"], timeout=600, env=_apt.QUIET).stderr.strip()

    def available(self, name: str) -> List[str]:
        return _apt.available(name, _PRIVATE)

    def companions(self, slurm_version: str) -> Dict[str, str]:
        return _apt.companions(slurm_version)

    def download(self, packages: Dict[str, str]) -> None:
        """With all that they need. `install --download-only` would leave those of a file: source where they are."""
        plan = must([*_APT_GET, "--simulate", *_INSTALL, *_named(packages)], timeout=600, env=_apt.QUIET)
        rows = (line.split("(", 1) for line in plan.splitlines() if line.startswith("Inst "))
        needed = {head.split()[1]: rest.split()[0] for head, rest in rows}
        download = [*_APT_GET, "download", "--", *_named(dict(needed, **packages))]
        must(["env", "--chdir", PACKAGES, *download], timeout=None, env=_apt.QUIET)


def unpack(tree: str) -> None:
    for path in sorted(glob.glob(PACKAGES + "/*.deb")):
        must(["dpkg-deb", "--extract", path, tree], timeout=600)


def install(packages: Dict[str, str]) -> None:
    env = dict(_apt.QUIET, **HOLD_BACK)
    held = must(["apt-mark", "showhold"]).split()
    _apt.finish_interrupted(env)
    must([*_APT_GET, *_INSTALL, *_named(packages)], timeout=None, env=env)
    if held:
        must(["apt-mark", "hold", *held])


def _named(packages: Dict[str, str]) -> List[str]:
    return [f"{name}={version}" for name, version in sorted(packages.items())]
