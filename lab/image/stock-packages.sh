#!/bin/sh
# Download all that a host may need, so that it can really install Slurm on a network with no way out.
set -eu

mkdir -p /srv/packages/partial
# Slurm 22.05 has no sackd.
sackd=$(apt-cache pkgnames sackd)
apt-get install --yes --download-only --no-install-recommends -o Dir::Cache::archives=/srv/packages \
    munge slurmctld slurmd slurm-client logrotate libpmix-dev libpmi2-0 faketime \
    slurmdbd mariadb-server slurm-wlm-mysql-plugin slurm-wlm-jwt-plugin slurmrestd $sackd \
    libpam-slurm-adopt firewalld \
    gcc make pkgconf libc6-dev libslurm-dev liblua5.1-0-dev liblua5.3-dev liblua5.4-dev
rm -r /srv/packages/partial /srv/packages/lock
# Images and downloads that build on this one need the real sources.
mv /etc/apt/sources.list /etc/apt/sources.online
echo 'deb [trusted=yes] file:/srv/packages ./' >/etc/apt/sources.list
