#!/bin/sh
# A host on which someone has installed Slurm's packages and done nothing else.
set -eu

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends munge slurmctld slurmd slurm-client logrotate
if slurmd -V | grep -q ' 22\.'; then
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends libpmix-dev
fi
systemctl disable munge slurmctld slurmd
