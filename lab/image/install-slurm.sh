#!/bin/sh
# A host on which someone has installed Slurm's packages and done nothing else.
set -eu

apt-get update
sackd=$(apt-cache pkgnames sackd)
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends munge slurmctld slurmd slurm-client logrotate \
    slurmdbd mariadb-server slurm-wlm-mysql-plugin slurm-wlm-jwt-plugin slurmrestd $sackd
if slurmd -V | grep -q ' 22\.'; then
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends libpmix-dev
fi
# For the tests that compile the Lua SPANK plugin.
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    gcc make pkgconf libc6-dev libslurm-dev liblua5.1-0-dev liblua5.3-dev liblua5.4-dev
systemctl disable munge slurmctld slurmd slurmdbd mariadb slurmrestd $sackd
