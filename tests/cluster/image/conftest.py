"""A configless controller, a bare container to become a node's image, and a bare chroot to become a login host's."""

import json
import shlex
import subprocess
from ipaddress import ip_address

import pytest
import yaml

from lab.images import chosen_base, ensure_image
from lab.shell import AS_ROOT, CHECKOUT, output, succeeds
from tests.cluster.harness import Cluster

EXAMPLE = CHECKOUT / "examples" / "image"


class Workshop(Cluster):
    def __init__(self, name):
        super().__init__(name, EXAMPLE / "hosts.yml")
        self.builder, self.tag = self.lab.container("builder"), f"hpcops-lab/{name}:made"
        self.chroot = self.lab.folder / "chroot"

    def open(self):
        self.up(installed=True)
        # It has no network, so nothing in it can reach the controller.
        options = ["--detach", "--pull", "never", "--network", "none", "--name", self.builder]
        output("docker", "run", *options, ensure_image(chosen_base()), "sleep", "infinity")
        self.chroot.mkdir()
        unpack = shlex.join([*AS_ROOT, "tar", "--extract", "--numeric-owner", "--directory", str(self.chroot)])
        subprocess.run(f"docker export {self.builder} | {unpack}", shell=True, check=True)

    def reset(self):
        super().reset()
        prolog = self.inventory.with_name("prolog.sh")
        prolog.write_text('#!/bin/sh\necho "$SLURM_JOB_ID" >/tmp/prolog-ran\n')
        # Slurm would wait for a name that does not resolve yet. The next container gets the next address.
        controller = json.loads(self.lab.connections.read_text())["all"]["hosts"]["ctl"]["ansible_host"]
        node = {"name": "n01", "CPUs": 1, "RealMemory": 256, "NodeAddr": str(ip_address(controller) + 1)}
        self.variables = {
            "slurm_nodes": [node],
            "slurm_cgroups": False,
            "slurm_ssh_adopt": True,
            "slurm_scripts": {"prolog": [str(prolog)]},
            "slurm_spank_lua_scripts": [str(CHECKOUT / "examples" / "spank" / "project.lua")],
        }

    def start_images(self, *arguments, **variables):
        inventory = yaml.safe_load((EXAMPLE / "images.yml").read_text())
        hosts = inventory["slurm_image"]["hosts"]
        hosts["compute-image"]["ansible_enter_command"] = "docker exec -i " + self.builder
        hosts["login-image"]["ansible_host"] = str(self.chroot)
        path = self.inventory.with_name("images.yml")
        path.write_text(yaml.safe_dump(inventory))
        return self.start("-i", str(path), *arguments, playbook="hpcops.slurm.image", **variables)

    def in_chroot(self, script):
        return output(*AS_ROOT, "chroot", str(self.chroot), "sh", "-ec", script)

    def close(self):
        succeeds("docker", "rm", "--force", self.builder)
        succeeds(*AS_ROOT, "rm", "--recursive", "--one-file-system", str(self.chroot))
        self.lab.destroy()
        succeeds("docker", "rmi", self.tag)


def prepare(workshop):
    """The image is made while the cluster is still being deployed, since it needs nothing from it."""
    with workshop.start_images("--limit", "compute-image") as process:
        workshop.site()
        workshop.first_run = workshop.finish(process)


@pytest.fixture(scope="package")
def cluster():
    workshop = Workshop("image")
    workshop.close()
    try:
        workshop.open()
        prepare(workshop)
        yield workshop
    finally:
        workshop.close()
