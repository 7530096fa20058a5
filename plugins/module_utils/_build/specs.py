"""The few edits that upstream's slurm.spec and pmix.spec need."""

import re
from typing import Optional

from .._commands import HostError

# slurm.spec expects a differently named tarball and folder for each release but 1. One fixed name serves them all.
SOURCE = "source"
CONFIGURE_MACRO = "site_configure_options"


def slurm_version(spec: str) -> str:
    return _find(r"^Version:\s*(\d[\w.]*)\s*$", spec, "the Version line of slurm.spec")


def pmix_version(version_file: str) -> str:
    parts = ("major", "minor", "release")
    return ".".join(_find(rf"^{part}=(\d+)\s*$", version_file, f"{part} in PMIx's VERSION file") for part in parts)


def for_slurm(spec: str, release: str, pmix: Optional[str], mysql: bool) -> str:
    """`pmix` is the version-release of the PMIx that Slurm is built against."""
    spec = _with_fixed_source(spec, release, "slurm.spec")
    spec = _replace(r"^%configure\b", f"%configure %{{?{CONFIGURE_MACRO}}}", spec, "slurm.spec")
    if pmix:
        # The spec says this itself only of a PMIx that is installed on the builder.
        for daemon in ("slurmctld", "slurmd"):
            requires = f"\\g<0>\nRequires: pmix = {pmix}%{{?dist}}"
            spec = _replace(rf"^%package {daemon}[ \t]*$", requires, spec, "slurm.spec")
    if not mysql:
        unwanted = r"^(BuildRequires:.*(mysql|mariadb).*|.*/accounting_storage_mysql\.so)\n"
        spec = re.sub(unwanted, "", spec, flags=re.MULTILINE | re.IGNORECASE)
    return spec


def for_pmix(spec: str, version: str, release: str) -> str:
    spec = _with_fixed_source(spec, release, "pmix.spec")
    spec = _replace(r"^Version:.*", f"Version: {version}", spec, "pmix.spec")
    # It asks for MD5 file digests, which a host in FIPS mode cannot install.
    return re.sub(r"^%global _\w+_filedigest_algorithm 1\n", "", spec, flags=re.MULTILINE)


def _with_fixed_source(spec: str, release: str, name: str) -> str:
    spec = _replace(r"^Release:.*", f"Release: {release}%{{?dist}}", spec, name)
    spec = _replace(r"^Source0?:.*", f"Source0: {SOURCE}.tar", spec, name)
    return _replace(r"^%setup\b.*", f"%setup -q -n {SOURCE}", spec, name)


def _find(pattern: str, text: str, what: str) -> str:
    found = re.search(pattern, text, re.MULTILINE)
    if not found:
        raise HostError(f"Could not read {what}. Is this a tarball of an upstream release?")
    return found.group(1)


def _replace(pattern: str, replacement: str, spec: str, name: str) -> str:
    edited, count = re.subn(pattern, replacement, spec, count=1, flags=re.MULTILINE)
    if not count:
        raise HostError(f"{name} has no line that matches {pattern}. Is this a tarball of an upstream release?")
    return edited
