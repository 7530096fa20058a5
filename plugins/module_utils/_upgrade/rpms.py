"""Fetch and install new RPMs, from a repository that dnf is told of on its command line alone."""

import glob
from typing import Dict, List, Optional

from .. import _dnf, _files
from .._commands import must, run
from .._install import key_text
from .._packages import HOLD_BACK
from .places import BUILD, KEY, PACKAGES

_ID = "hpcops-slurm-upgrade"


def origins() -> Dict[str, str]:
    """The source package of each package that is installed."""
    rows = (line.split() for line in must(["rpm", "-qa", "--queryformat", "%{NAME} %{SOURCERPM}\n"]).splitlines())
    return {name: source.rsplit("-", 2)[0] for name, source in rows}


def files_of(names: List[str]) -> List[str]:
    return run(["rpm", "--query", "--list", "--", *names]).stdout.splitlines()


class Source:
    def __init__(self, repository: Optional[Dict[str, str]]) -> None:
        self._repository = repository
        self._options: List[str] = []
        # With a repository of its own, a cluster never takes Slurm from another.
        self._only: List[str] = []

    def open(self) -> str:
        _files.make_folder(PACKAGES)
        if self._repository:
            url, key = self._repository["url"], self._repository["gpg_key"]
            settings = ["priority=1", "skip_if_unavailable=0", "gpgcheck=1", "gpgkey=file://" + KEY]
            if self._repository == _dnf.BUILT_REPOSITORY:
                url, key = (text.replace(_dnf.COPY, BUILD) for text in (url, key))
                settings.append(_dnf.only_packages_in(BUILD))
            _files.write(KEY, key_text(key).encode(), "root", "0644")
            self._options = [f"--repofrompath={_ID},{url}", *(f"--setopt={_ID}.{item}" for item in settings)]
            self._only = [*self._options, "--repo=" + _ID]
        must([*_dnf.DNF, *self._only, "makecache", "--refresh"], timeout=600)
        return ""

    def available(self, name: str) -> List[str]:
        return _dnf.available(name, self._only if name.startswith("slurm") else self._options)

    def companions(self, slurm_version: str) -> Dict[str, str]:
        found = _dnf.companions(slurm_version, self._only)
        return dict(found, pmix=found["pmix-devel"]) if found else {}

    def download(self, packages: Dict[str, str]) -> None:
        """With all that they need. dnf checks their signatures now."""
        wanted = [f"{name}-{version}" for name, version in sorted(packages.items())]
        _dnf.transact(
            [*self._options, *_dnf.enabling([]), "install", "--downloadonly", "--destdir", PACKAGES, *wanted], {}
        )


def unpack(tree: str) -> None:
    script = 'set -o pipefail; cd "$1" && rpm2cpio "$2" | cpio --extract --make-directories --unconditional --quiet'
    for path in sorted(glob.glob(PACKAGES + "/*.rpm")):
        must(["bash", "-c", script, "unpack", tree, path], timeout=600)


def install(packages: Dict[str, str]) -> None:
    files = sorted(glob.glob(PACKAGES + "/*.rpm"))
    _dnf.transact(["--disablerepo=*", "--setopt=localpkg_gpgcheck=1", "install", *files], HOLD_BACK)
