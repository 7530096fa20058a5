import json
import os
import subprocess

import pytest

from lab.hosts import Lab
from lab.rpm import miniature
from lab.rpm.images import ensure_rpm_image
from lab.shell import CHECKOUT, tool

CUDA_MIRROR = {"repository": "file:///srv/el/cuda", "gpg_key": "file:///srv/el/key.asc"}


class Builder:
    """A builder and a folder of its own on it, with miniature sources unless a test names others."""

    def __init__(self, folder, directory, connection, shell):
        self.folder = folder
        self.directory = directory
        self.repository = f"{directory}/repository/el9/{os.uname().machine}"
        self.connection = connection
        self._shell = shell
        self.settings = {
            "slurm": {"path": miniature.slurm(folder).name},
            "pmix": {"path": miniature.pmix(folder).name},
            "features": miniature.FEATURES,
            "nvml": CUDA_MIRROR,
            "directory": directory,
        }

    def start(self, *arguments, **settings):
        inventory = self.folder / "inventory.json"
        host = {**self.connection, "slurm_build": {**self.settings, **settings}}
        inventory.write_text(json.dumps({"slurm_builder": {"hosts": {"builder": host}}}))
        return subprocess.Popen(
            [tool("ansible-playbook"), "--inventory", inventory, "hpcops.slurm.build", *arguments],
            env={**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / "collections")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def build(self, *arguments, **settings):
        return self._finish(self.start(*arguments, **settings), succeeds=True)

    def refusal(self, *arguments, **settings):
        return self._finish(self.start(*arguments, **settings), succeeds=False)

    def run(self, script):
        done = subprocess.run([*self._shell, "bash", "-ec", script], capture_output=True, text=True)
        assert done.returncode == 0, script + done.stdout + done.stderr
        return done.stdout.strip()

    def manifest(self):
        return json.loads(self.run(f"cat {self.repository}/manifest.json"))

    def contents(self):
        return self.run(f"cd {self.repository}; find . -type f | sort | xargs sha256sum")

    def _finish(self, process, succeeds):
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        return output


@pytest.fixture(scope="session")
def builder_lab():
    lab = Lab(f"builder{os.getpid()}")
    lab.create()
    try:
        lab.start({"builder": "builder"}, ensure_rpm_image())
        yield lab
    finally:
        lab.destroy()


@pytest.fixture
def builder(builder_lab, tmp_path):
    """Reached over SSH, as an ordinary user with sudo."""
    inventory = json.loads(builder_lab.connections.read_text())["all"]
    connection = {**inventory["vars"], **inventory["hosts"]["builder"], "ansible_user": "operator1"}
    shell = ["docker", "exec", builder_lab.container("builder")]
    return Builder(tmp_path, f"/var/lib/{tmp_path.name}", connection, shell)


@pytest.fixture
def workstation(tmp_path_factory):
    """This machine, which is not Enterprise Linux, as the builder."""
    folder = tmp_path_factory.mktemp("workstation")
    directory = f"/var/tmp/slurm-build-test-{os.getpid()}"
    connection = {"ansible_connection": "local", "ansible_become": False, "ansible_python_interpreter": tool("python")}
    builder = Builder(folder, directory, connection, [])
    yield builder
    builder.run(f"rm -rf {directory}")
