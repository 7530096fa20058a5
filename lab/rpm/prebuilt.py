"""A tarball shaped like Slurm's that holds Debian's binaries, so that RPMs which really run are built in seconds."""

from pathlib import Path

from ..shell import output
from .images import ensure_rpm_image

# The scriptlets are those of upstream's spec.
_DAEMON = """\
%package {name}
Summary: Prebuilt
AutoReqProv: no
Requires: slurm = %{{version}}-%{{release}}
%description {name}
%post {name}
%systemd_post {name}.service
%postun {name}
%systemd_postun_with_restart {name}.service
%files {name}
/usr/sbin/{programs}
/usr/lib/systemd/system/{name}.service
"""
_SPEC = f"""\
%global __os_install_post %{{nil}}
%global _build_id_links none
Name: slurm
Version: @VERSION@
Release: 1
Summary: Prebuilt
License: GPL-2.0-or-later
Source: slurm.tar.bz2
AutoReqProv: no
Provides: slurm%{{?_isa}} = %{{version}}-%{{release}}
%description
%package devel
Summary: Prebuilt
%description devel
{_DAEMON.format(name="slurmctld", programs="slurmctld")}\
{_DAEMON.format(name="slurmd", programs="slurm{d,stepd}")}\
%prep
%setup -n slurm
%build
%configure
%install
cp -a usr %{{buildroot}}
%files
/usr/bin/*
/usr/lib64/slurm
/usr/lib/*-linux-gnu/*
%files devel
/usr/include/slurm
"""
# The programs look for their plugins where Debian keeps them.
_SCRIPT = """
mkdir -p /tmp/all /tmp/slurm/usr/bin /tmp/slurm/usr/sbin /tmp/slurm/usr/lib64 /tmp/slurm/usr/lib/systemd
for name in slurm-wlm-basic-plugins slurm-client slurmctld slurmd libslurm-dev; do
    dpkg-deb --extract /srv/packages/${name}_*.deb /tmp/all
done
cd /tmp/all/usr
plugins=$(echo lib/*/slurm-wlm)
mv bin include /tmp/slurm/usr
mv lib/systemd/system /tmp/slurm/usr/lib/systemd
for name in slurmctld slurmd slurmstepd; do mv sbin/$name-wlm /tmp/slurm/usr/sbin/$name; done
mv $plugins /tmp/slurm/usr/lib64/slurm
cd /tmp/slurm
rm -f usr/lib64/slurm/*.a usr/lib64/slurm/*.la
mkdir usr/$(dirname $plugins)
ln -s ../../lib64/slurm usr/$plugins
printf '#!/bin/sh\\n' >configure
chmod +x configure
version=$(dpkg-deb --field /srv/packages/slurmd_*.deb Version | cut -d- -f1)
printf %s "$0" | sed s/@VERSION@/$version/ >slurm.spec
tar --create --gzip --file /out/slurm-prebuilt.tar.gz --directory /tmp slurm
"""


def slurm(folder: Path) -> Path:
    output("docker", "run", "--rm", f"--volume={folder}:/out", ensure_rpm_image(), "sh", "-ec", _SCRIPT, _SPEC)
    return folder / "slurm-prebuilt.tar.gz"
