from pathlib import Path

import pytest

from lab.hosts import hostnames_in
from lab.images import ensure_image
from lab.shell import CHECKOUT
from lab.upgrade import repositories
from tests.cluster.harness import Cluster

INVENTORY = Path(__file__).with_name("inventory") / "hosts.yml"


class UpgradeCluster(Cluster):
    def up(self):
        repositories.ensure_rebuild()
        volumes = [f"{repositories.folder()}:{repositories.MOUNT}:ro", f"{CHECKOUT}:/src:ro"]
        self.lab.create()
        image = ensure_image("trixie", installed=True)
        self.lab.start(hostnames_in(INVENTORY), image, [f"--volume={volume}" for volume in volumes])
        self.reset()

    def aim_at(self, repository, version):
        url = f"file://{repositories.MOUNT}/{repository}"
        self.variables["slurm_repository"] = {"url": url, "gpg_key": url + "/key.asc"}
        self.variables["slurm_version"] = version
        self.variables["slurm_backup"] = {"folder": str(self.lab.folder / "backups")}

    def versions(self, hosts=None):
        """Those of all of Slurm's packages but the shared library, which stays for the programs that link it."""
        script = "dpkg-query -W -f '${Source} ${Package} ${Version}\\n' | grep ^slurm-wlm | grep -v 'libslurm[0-9]'"
        return {line.split()[-1] for host in hosts or self.hosts for line in self.sh(host, script).splitlines()}

    def timeout(self):
        return self.sh("ctl", "scontrol show config | awk '/^SlurmdTimeout/ {print $3}'")

    def history(self):
        listing = self.sh("login", "sacct -anPX --starttime=now-1days --format=JobID,State")
        return dict(line.split("|") for line in listing.splitlines())

    def starts(self, host, daemon, since):
        """When systemd has started a daemon."""
        script = f"journalctl -u {daemon} --since @{since:.0f} -o short-unix | awk '/: Started / {{print $1}}'"
        return [float(line) for line in self.sh(host, script).splitlines()]


@pytest.fixture(scope="package")
def cluster():
    """The tests share it, in their order."""
    cluster = UpgradeCluster("upgrade", INVENTORY)
    try:
        cluster.up()
        cluster.site()
        yield cluster
    finally:
        cluster.lab.destroy()
