"""One container with real Slurm for each supported Debian release."""

import os
import subprocess

import pytest

from lab.hosts import Lab
from lab.images import ensure_image
from lab.shell import CHECKOUT

VERSIONS = {"trixie": "24.11", "bookworm": "22.05"}


class SlurmHost:
    hostname = "ctl"

    def __init__(self, lab, version):
        self.container = lab.container(self.hostname)
        self.version = version

    def run(self, script, check=True, stdin="", timeout=180):
        """Run a shell script as root and return the finished process."""
        argv = ["docker", "exec", "-i", "-w", "/src", "-e", "PYTHONDONTWRITEBYTECODE=1", self.container]
        done = subprocess.run(
            [*argv, "bash", "-ec", script], input=stdin, capture_output=True, text=True, timeout=timeout
        )
        assert not check or done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
        return done

    def write(self, path, text):
        self.run(f"mkdir -p $(dirname {path}); cat >{path}", stdin=text)

    def python(self, code):
        """Run code that may import `plugins`, and return what it prints."""
        return self.run("python3 -", stdin=code).stdout


@pytest.fixture(scope="module", params=VERSIONS, ids=VERSIONS.values())
def slurm_host(request):
    """Slurm and munge are installed and stopped, and there is no slurm.conf."""
    lab = Lab(f"slurm{os.getpid()}")
    lab.create()
    try:
        image = ensure_image(request.param, installed=True)
        lab.start({SlurmHost.hostname: SlurmHost.hostname}, image, ["--volume", f"{CHECKOUT}:/src:ro"])
        yield SlurmHost(lab, VERSIONS[request.param])
    finally:
        lab.destroy()
