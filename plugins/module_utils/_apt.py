"""Packages on Debian and Ubuntu."""

import os
from typing import Dict, List, Optional, Sequence

from ._commands import HostError, must, run

SOURCE = "/etc/apt/sources.list.d/hpcops-slurm.sources"
_KEY = "/etc/apt/keyrings/hpcops-slurm.asc"
QUIET = {"DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}
APT_GET = ["apt-get", "--yes", "-o", "DPkg::Lock::Timeout=300"]
INSTALL_OPTIONS = ["--no-install-recommends", "--no-remove", "-o", "Dpkg::Options::=--force-confold"]


def installed(names: List[str]) -> Dict[str, str]:
    """The version of each name that is installed, itself or as another package's alias."""
    listing = must(["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Version} ${Package}, ${Provides}\n"])
    found = {}
    for status, version, aliases in (line.split(" ", 2) for line in listing.splitlines()):
        if status == "installed":
            found.update({alias.split(" ")[0]: version for alias in aliases.split(", ")})
    return {name: found[name] for name in names if name in found}


def repository_files(url: str, armored_key: str, source: str = SOURCE, key: str = _KEY) -> Dict[str, str]:
    """`url` is that of a flat repository, or "URL SUITE COMPONENT..." as in sources.list."""
    address, *rest = url.split()
    lines = ["Types: deb", "URIs: " + address, "Suites: " + (rest[0] if rest else "./"), "Signed-By: " + key]
    if rest[1:]:
        lines.append("Components: " + " ".join(rest[1:]))
    return {key: armored_key, source: "\n".join(lines) + "\n"}


def refresh() -> None:
    # Another of the site's sources may be down. That matters only if a package then cannot be found.
    result = run([*APT_GET, "update"], timeout=600, env=QUIET)
    if result.rc != 0 and os.path.exists(SOURCE):
        only_ours = ["-o", "Dir::Etc::SourceList=" + SOURCE, "-o", "Dir::Etc::SourceParts=-", "--no-list-cleanup"]
        must([*APT_GET, *only_ours, "update"], timeout=600, env=QUIET)


def available(name: str, options: Sequence[str] = ()) -> List[str]:
    """The versions that can be installed, newest first."""
    rows = [line.split("|") for line in run(["apt-cache", *options, "madison", name]).stdout.splitlines()]
    return [row[1].strip() for row in rows if row[0].strip() == name and row[-1].endswith("Packages")]


def companions(slurm_version: str) -> Dict[str, str]:
    """Debian's packages name their own."""
    return {}


def pin() -> None:
    """A Debian release keeps to one release of Slurm, so there is nothing to hold."""


def is_pinned() -> bool:
    return True


def install(packages: Dict[str, Optional[str]], env: Dict[str, str]) -> None:
    env = dict(QUIET, **env)
    finish_interrupted(env)
    wanted = [f"{name}={version}" if version else name for name, version in packages.items()]
    _refuse_upgrades([*APT_GET, "--simulate", *INSTALL_OPTIONS, "install", "--", *wanted], env)
    must([*APT_GET, *INSTALL_OPTIONS, "install", "--", *wanted], timeout=None, env=env)


def finish_interrupted(env: Dict[str, str]) -> None:
    if os.listdir("/var/lib/dpkg/updates"):
        must(["dpkg", "--configure", "--pending", "--force-confold"], timeout=None, env=env)


def _refuse_upgrades(simulation: List[str], env: Dict[str, str]) -> None:
    for words in (line.split() for line in must(simulation, timeout=600, env=env).splitlines()):
        if words[:1] == ["Inst"] and words[1].startswith("slurm") and words[2].startswith("["):
            raise HostError(
                f"Installing these packages would replace {words[1]} {words[2]} under running daemons. "
                "Offer them in the version that is installed, or run hpcops.slurm.upgrade first."
            )
