"""A controller in a container, and a node with a kernel of its own and cgroup v2."""

from pathlib import Path

import pytest

from lab.vm.machines import MixedLab, ssh
from tests.cluster.harness import Cluster

INVENTORY = Path(__file__).with_name("inventory") / "hosts.yml"
# The devices are /dev/full and /dev/random under other names: they can be opened, and no job needs them.
PREPARE = """
mknod -m 0666 /dev/fpga0 c 1 7
mknod -m 0666 /dev/fpga1 c 1 8
groupadd admins
useradd --create-home --groups admins admin1
cp -r /root/.ssh /home/admin1/
chown -R admin1 /home/admin1
"""


class MachineCluster(Cluster):
    def __init__(self, name):
        super().__init__(name, INVENTORY)
        self.lab = MixedLab(name, frozenset({"vm"}))

    def login(self, user, script="true"):
        return ssh(self.lab, "vm", user, script)

    def on_node(self, script):
        done = self.login("root", "set -e\n" + script)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def srun(self, options):
        return self.as_alice(f"srun --chdir=/tmp {options}", "ctl")


@pytest.fixture(scope="package")
def cluster():
    deployed = MachineCluster("vm")
    try:
        deployed.up(installed=True)
        deployed.on_node(PREPARE)
        # An emulated host is slow to answer.
        deployed.variables = {"ansible_ssh_timeout": 60}
        deployed.site()
        yield deployed
    finally:
        deployed.lab.destroy()
