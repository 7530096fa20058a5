"""Packages on RHEL and its clones. dnf and rpm are run as commands, since their bindings suit one Python only."""

from typing import Dict, List, Optional

from ._commands import must, run

_REPOSITORY = "/etc/yum.repos.d/hpcops-slurm.repo"
_KEY = "/etc/pki/rpm-gpg/RPM-GPG-KEY-hpcops-slurm"
_DNF = ["dnf", "--assumeyes", "--quiet"]


def installed(names: List[str]) -> Dict[str, str]:
    listing = run(["rpm", "--query", "--queryformat", "%{NAME} %{VERSION}-%{RELEASE}\n", "--", *names])
    rows = [line.split() for line in listing.stdout.splitlines()]
    return {row[0]: row[1] for row in rows if len(row) == 2}


def repository_files(url: str, armored_key: str) -> Dict[str, str]:
    lines = ["[hpcops-slurm]", "name=Slurm", "baseurl=" + url, "gpgcheck=1", "gpgkey=file://" + _KEY, "priority=1"]
    return {_KEY: armored_key, _REPOSITORY: "\n".join(lines) + "\n"}


def refresh() -> None:
    must([*_DNF, "makecache", "--refresh"], timeout=600)


def available(name: str) -> List[str]:
    """The versions that can be installed, newest first."""
    listing = must([*_DNF, "repoquery", "--queryformat", "%{version}-%{release}", name], timeout=600)
    return must(["sort", "--version-sort", "--reverse"], stdin=listing).split()


def install(packages: Dict[str, Optional[str]], env: Dict[str, str]) -> None:
    wanted = [f"{name}-{version}" if version else name for name, version in packages.items()]
    must([*_DNF, "--setopt=install_weak_deps=False", "install", *wanted], timeout=None, env=env)
