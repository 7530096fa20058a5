"""Where an upgrade keeps things on a host."""

from .._layout import HOME

# On the controllers: the upgrade that is under way, or the last one.
JOURNAL = HOME + "/upgrade.json"
# The daemons that an upgrade has stopped here and has not started again.
STOPPED = HOME + "/upgrade-stopped.json"

# Not in HOME, which apt's unprivileged downloader may not enter.
WORK = "/var/cache/hpcops-slurm-upgrade"
FETCHED = WORK + "/fetched.json"
PACKAGES = WORK + "/packages"
# The new packages, unpacked.
TREE = WORK + "/tree"
BUILD = WORK + "/build"
KEY = WORK + "/key.asc"
