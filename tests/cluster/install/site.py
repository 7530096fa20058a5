"""A lab as someone who has installed the collection reaches it."""

import json
import shutil
from pathlib import Path

from lab.hosts import hostnames_in
from lab.images import chosen_base, ensure_image
from lab.publish import environments
from lab.shell import CHECKOUT
from tests.cluster.harness import Cluster, Run

ROLES = CHECKOUT / "examples" / "roles" / "cluster.yml"
INVENTORY = Path(__file__).with_name("inventory") / "hosts.yml"
OLD_PYTHON = "/opt/python3.6"


class Site(Cluster):
    """A lab that is reached through an ordinary account, and whose hosts also have Python 3.6."""

    def up(self, installed=False):
        image = ensure_image(chosen_base(), installed)
        self.lab.create()
        self.lab.start(hostnames_in(INVENTORY), image, ["--volume", f"{environments.python('3.6')}:{OLD_PYTHON}:ro"])
        self.reset()
        connections = json.loads(self.lab.connections.read_text())
        connections["all"]["vars"]["ansible_user"] = "operator1"
        self.lab.connections.write_text(json.dumps(connections))
        for host in self.hosts:
            self.sh(host, "rm /root/.ssh/authorized_keys")

    def run_as(self, user, playbook, *arguments, **variables):
        """The inventory too is then outside the checkout."""
        shutil.copytree(self.inventory.parent, user.home / "inventory", dirs_exist_ok=True)
        inventories = ["-i", "inventory/hosts.yml", "-i", self.lab.connections]
        run = Run(*user.run("ansible-playbook", *inventories, playbook, "-e", json.dumps(variables), *arguments))
        print(repr(run)[-20_000:])
        return run

    def runs_a_job(self):
        return self.as_alice("srun hostname", "ctl").stdout == "n01\n"
