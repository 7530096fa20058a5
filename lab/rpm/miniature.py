"""Tarballs shaped like Slurm's and PMIx's that build in a second, to test all that surrounds the compile.

Their "plugins" are text files. They go through the real rpmbuild, rpmsign, createrepo_c and dnf, and are never run.
"""

import io
import tarfile
from pathlib import Path

_SLURM_SPEC = """\
Name: slurm
Version: {version}
Release: 1
Summary: Miniature
License: none
Source: slurm-%{{version}}.tar.bz2
BuildRequires: munge-devel
%description
%package slurmctld
Summary: Miniature
%description slurmctld
%package slurmd
Summary: Miniature
%description slurmd
%prep
%setup -n slurm-%{{version}}
%build
%configure
%install
mkdir -p %{{buildroot}}/usr/lib64
cp -r built %{{buildroot}}/usr/lib64/slurm
%files
/usr/lib64/slurm
%files slurmctld
%files slurmd
"""
_SLURM_CONFIGURE = """\
#!/bin/sh
. ./behaviour
mkdir built
id -un >built/user
printf '%s\\n' "$@" >built/options
touch built/auth_munge.so built/serializer_json.so built/gpu_nvml.so
echo 'int plugin;' | gcc -shared -x c -o built/mpi_pmix.so - || exit 1
"""
_PMIX_SPEC = """\
Name: pmix
Version: $VERSION
Release: 1
Summary: Miniature
License: none
Source0: pmix-%{version}.tar.bz2
%description
%package devel
Summary: Miniature
Requires: pmix = %{version}-%{release}
%description devel
%prep
%setup -n pmix-%{version}
%install
mkdir -p %{buildroot}/usr/lib64
echo %{configure_options} >%{buildroot}/usr/lib64/libpmix.so
%files
%files devel
/usr/lib64/libpmix.so
"""
# The features that a miniature Slurm does not have.
FEATURES = dict.fromkeys(("cgroup_v2", "hwloc", "jwt", "lua", "mysql", "numa", "pam", "slurmrestd", "yaml"), False)


def slurm(folder: Path, version: str = "24.11.90", behaviour: str = "# behave") -> Path:
    """`behaviour` is a line of shell that configure runs first."""
    files = {"slurm.spec": _SLURM_SPEC.format(version=version), "configure": _SLURM_CONFIGURE}
    return _tarball(folder, f"slurm-{version}", {**files, "behaviour": behaviour + "\n"})


def pmix(folder: Path) -> Path:
    return _tarball(
        folder, "pmix-5.0.90", {"contrib/pmix.spec": _PMIX_SPEC, "VERSION": "major=5\nminor=0\nrelease=90\n"}
    )


def _tarball(folder: Path, top: str, files: dict[str, str]) -> Path:
    path = folder / f"{top}.tar.bz2"
    with tarfile.open(path, "w:bz2") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size, member.mode = len(text.encode()), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    return path
