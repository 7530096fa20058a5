"""Packages on RHEL and its clones. dnf and rpm are run as commands, since their bindings suit one Python only."""

import os
import re
import shutil
import tarfile
from typing import Dict, List, Optional, Sequence

from . import _dnf_pin, _el_repositories, _files
from ._commands import HostError, must, run

_ID = "hpcops-slurm"
_REPOSITORY = f"/etc/yum.repos.d/{_ID}.repo"
_KEY = f"/etc/pki/rpm-gpg/RPM-GPG-KEY-{_ID}"
# A host's copy of the one build that it runs.
COPY = f"/var/cache/{_ID}"
BUILT_KEY = "RPM-GPG-KEY-slurm"
BUILT_REPOSITORY = {"url": "file://" + COPY, "gpg_key": f"file://{COPY}/{BUILT_KEY}"}
DNF = ["dnf", "--assumeyes", "--quiet", "--disableexcludes=main", "--setopt=install_weak_deps=False"]

is_pinned = _dnf_pin.is_pinned


def installed(names: List[str]) -> Dict[str, str]:
    """The version of each name that is installed, itself or as another package's alias."""
    each_alias = "[%{PROVIDENAME} %{=VERSION}-%{=RELEASE}\n]"
    listing = run(["rpm", "--query", "--whatprovides", "--queryformat", each_alias, "--", *names])
    rows = [line.split() for line in listing.stdout.splitlines()]
    return {row[0]: row[1] for row in rows if len(row) == 2 and row[0] in names}


def has_build() -> bool:
    return os.path.isdir(COPY + "/Packages")


def unpack_build(bundle: str, folder: str = COPY) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with tarfile.open(bundle) as archive:
        for member in archive:
            content = archive.extractfile(member)
            if content and re.fullmatch(r"(Packages/|repodata/)?\w[^/]*", member.name):
                _files.write(os.path.join(folder, member.name), content.read(), "root", "0644")


def repository_files(url: str, armored_key: str) -> Dict[str, str]:
    """It is enabled for our commands alone, so that a routine `dnf update` neither needs nor sees it."""
    lines = [f"[{_ID}]", "name=Slurm", "baseurl=" + url, "enabled=0", "priority=1", "skip_if_unavailable=0"]
    lines += ["gpgcheck=1", "gpgkey=file://" + _KEY]
    if url == BUILT_REPOSITORY["url"]:
        lines.append(only_packages_in(COPY))
    return {_KEY: armored_key, _REPOSITORY: "\n".join(lines) + "\n"}


def only_packages_in(build: str) -> str:
    """The option for the copy of a build, whose index lists the builder's other builds too."""
    return "includepkgs=" + ",".join(name[: -len(".rpm")] for name in sorted(os.listdir(build + "/Packages")))


def refresh() -> None:
    if not os.path.exists(_REPOSITORY) and not installed(["slurm"]) and not available("slurm"):
        known = _el_repositories.known(must([*DNF, *_el_repositories.LIST]))
        if _el_repositories.EPEL not in known:
            release = must(["rpm", "--eval", "%{rhel}"]).strip()
            must([*DNF, "install", _el_repositories.epel_release(known, release)], timeout=600)
    must([*DNF, *_slurm_source(), "makecache", "--refresh"], timeout=600)


def available(name: str, source: Optional[Sequence[str]] = None) -> List[str]:
    """The versions that can be installed, newest first."""
    listing = _query(source, "--queryformat", "%{version}-%{release}", name)
    # dnf's plugins may print notices among them.
    versions = re.findall(r"^\d\S*-\S+$", listing, re.MULTILINE)
    return must(["sort", "--version-sort", "--reverse"], stdin="\n".join(versions)).split()


def companions(slurm_version: str, source: Optional[Sequence[str]] = None) -> Dict[str, str]:
    """The versions of other packages that go with this Slurm."""
    needs = _query(source, "--requires", "slurm-slurmd-" + slurm_version)
    required = re.search(r"^pmix = (\S+)$", needs, re.MULTILINE)
    return {"pmix-devel": required.group(1)} if required else {}


def install(packages: Dict[str, Optional[str]], env: Dict[str, str]) -> None:
    # Naming the installed Slurm keeps dnf from replacing it to satisfy something else.
    kept = installed(["slurm", "pmix"])
    wanted = [f"{name}-{version}" if version else name for name, version in packages.items()]
    wanted += [f"{name}-{version}" for name, version in kept.items() if "slurm" in kept]
    transact([*enabling([_ID]), "install", *wanted], env)


def enabling(names: List[str]) -> List[str]:
    """The options that enable these repositories, and the one that has the development packages."""
    known = _el_repositories.known(must([*DNF, *_el_repositories.LIST]))
    return [f"--enablerepo={name}" for name in known if name in names or _el_repositories.is_for_developers(name)]


def transact(arguments: List[str], env: Dict[str, str]) -> None:
    result = run([*DNF, *arguments], timeout=None, env=env)
    if result.rc != 0:
        is_forged = re.search("GPG check FAILED|checksum|digest", result.output, re.IGNORECASE)
        cause = "a package is damaged, or is not signed with the repository's key" if is_forged else "dnf failed"
        raise HostError("\n".join([f"Nothing was installed: {cause}.", *result.output.splitlines()[-15:]]))


def pin() -> None:
    """A PMIx of the site's own is held with Slurm. The distribution's goes on getting its updates."""
    _dnf_pin.pin(with_pmix=os.path.exists(_REPOSITORY) and bool(available("pmix")))


def _query(source: Optional[Sequence[str]], *arguments: str) -> str:
    return must([*DNF, *(_slurm_source() if source is None else source), "repoquery", *arguments], timeout=600)


def _slurm_source() -> List[str]:
    """With a repository of its own, a cluster never takes Slurm from another."""
    return [f"--repo={_ID}"] if os.path.exists(_REPOSITORY) else []
