"""Choose, fetch and install a host's new Slurm. All but the install leaves the host as it is."""

import glob
import os
import shutil
from types import ModuleType
from typing import Any, Dict, List, Optional

from .. import _dnf, _files, _platforms
from .._commands import HostError, must
from .._install import set_repository
from .._layout import load, repository_digest, store
from .._manifest import Manifest
from .._packages import MANAGERS
from .._spank_compile import BUILT_PACKAGE, SLURM_HEADERS
from .._versions import is_within
from . import debs, rpms
from .places import BUILD, FETCHED, TREE, WORK

_FORMATS: Dict[str, ModuleType] = {"debian": debs, "el": rpms}


class Packages:
    def __init__(self) -> None:
        self.family = _platforms.detect()[0]
        self._manager, self._format = MANAGERS[self.family], _FORMATS[self.family]
        self._origins: Dict[str, str] = self._format.origins()
        flavour = _platforms.installed_flavour(self.family, self._origins)
        if not flavour:
            raise HostError("Slurm is not installed.")
        self.flavour = flavour
        # All that is installed of Slurm, be it a daemon, a library or the headers.
        self._own = sorted(name for name, origin in self._origins.items() if origin == self._origins[flavour.base])

    @property
    def version(self) -> Optional[str]:
        """None while an interrupted install has left it half there."""
        version: Optional[str] = self._manager.installed([self.flavour.base]).get(self.flavour.base)
        return version

    def plugin_folder(self, root: str = "") -> Optional[str]:
        return next(iter(glob.glob(root + self.flavour.plugin_folders)), None)

    def plugin_path(self, path: str) -> str:
        return os.path.join(self.plugin_folder() or "/", path)

    def own_files(self) -> List[str]:
        return list(self._format.files_of(self._own))

    def fetch(self, request: Dict[str, Any], bundle: Optional[str]) -> str:
        """Download and unpack what the request comes to, and return Slurm's version."""
        # An interrupted upgrade names the very version, and can then go on with the repository down.
        exact, fetched = request["versions"][0], load(FETCHED)
        if fetched.get("version") == exact and fetched["request"] == dict(request, versions=None):
            return str(exact)
        discard()
        if self._is_wholly(exact):
            return str(exact)
        _files.make_folder(TREE)
        if bundle:
            _dnf.unpack_build(bundle, BUILD)
        source = self._format.Source(request["repository"])
        version = self._choose(source, request["versions"], complaints=source.open())
        packages = self._selection(source, version, request)
        changing = self._differing(packages)
        if changing:
            source.download(changing)
            self._format.unpack(TREE)
            for folder, __, __ in os.walk(TREE):
                os.chmod(folder, 0o755)
        store(FETCHED, {"request": dict(request, versions=None), "version": version, "packages": packages})
        return version

    def pending(self) -> Dict[str, str]:
        """What has been fetched and is not installed yet."""
        return self._differing(load(FETCHED).get("packages", {}))

    def set_repository(self, repository: Optional[Dict[str, str]]) -> None:
        """Make the new packages' source the host's own, as site.yml would."""
        if os.path.isdir(BUILD):
            shutil.rmtree(_dnf.COPY, ignore_errors=True)
            shutil.move(BUILD, _dnf.COPY)
        manifest = Manifest()
        set_repository(self.family, repository, manifest)
        manifest.repository["digest"] = repository_digest(repository)
        manifest.save()

    def install(self) -> None:
        """The packages' scripts cannot start a daemon."""
        self._format.install(self.pending())
        must(["systemctl", "daemon-reload"], timeout=300)
        left = self.pending()
        if left:
            raise HostError(f"{', '.join(sorted(left))} did not reach the new version.")
        self._manager.pin()

    def _is_wholly(self, version: str) -> bool:
        names = [name for names in self.flavour.slurm.values() for name in names if name in self._own]
        return not self._differing(dict.fromkeys([self.flavour.base, *names], version))

    def _differing(self, packages: Dict[str, str]) -> Dict[str, str]:
        present = self._manager.installed(list(packages)) if packages else {}
        return {name: version for name, version in packages.items() if present.get(name) != version}

    def _choose(self, source: Any, wishes: List[str], complaints: str) -> str:
        offers = source.available(self.flavour.base)
        version = newest_fitting([*offers, *filter(None, [self.version])], wishes)
        if version:
            return version
        mend = "Name one that does in slurm_repository, or build it on a slurm_builder host."
        for other in _platforms.FLAVOURS[self.family]:
            if other != self.flavour and newest_fitting(source.available(other.base), wishes):
                mend = f"{other.base} is on offer in that version, but an upgrade keeps to one way of packaging."
        raise HostError(
            f"no repository offers {self.flavour.base} {wishes[0]} (on offer: {', '.join(offers) or 'none'}). "
            f"{mend}\n{complaints}".strip()
        )

    def _selection(self, source: Any, version: str, request: Dict[str, Any]) -> Dict[str, str]:
        """A library that the new Slurm has renamed stays, for the programs that link it."""
        names = {*self._own, *({BUILT_PACKAGE} & set(self._origins))}
        if request["compiles"] and BUILT_PACKAGE not in names:
            names.add(SLURM_HEADERS[self.flavour.base])
        # Debian has moved this plugin to a package of its own.
        if os.path.exists(f"{self.plugin_folder()}/auth_jwt.so"):
            names.update(self.flavour.slurm.get("jwt", []))
        packages = {name: version for name in names if version in source.available(name)}
        packages.update({name: pin for name, pin in source.companions(version).items() if name in self._origins})
        for name in set(request["further"]) & set(self._origins) - set(packages):
            for newest in source.available(name)[:1]:
                packages[name] = newest
        return packages


def newest_fitting(versions: List[str], wishes: List[str]) -> Optional[str]:
    """The newest version within the first wish that has one. A wish that is a whole version means no other."""
    for wish in wishes:
        fitting = [wish] if wish in versions else [version for version in versions if is_within(version, wish)]
        if fitting:
            return must(["sort", "--version-sort"], stdin="\n".join(fitting)).split()[-1]
    return None


def discard() -> None:
    shutil.rmtree(WORK, ignore_errors=True)
