"""Virtual machines in a lab. Each is emulated inside a container, so this machine needs neither QEMU nor KVM."""

import hashlib
import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from ..hosts import Lab
from ..images import ensure_image
from ..shell import WORK, long_step, output, succeeds

SUITE = "trixie"
_RECIPES = Path(__file__).with_name("image")
_BOOT_SECONDS = 300
_SSH_OPTIONS = ("StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "BatchMode=yes")


def ensure_vm_image() -> str:
    base = ensure_image(SUITE, installed=True)
    recipes = b"".join(path.read_bytes() for path in sorted(_RECIPES.iterdir()))
    tag = "hpcops-lab/vm:" + hashlib.sha256(base.encode() + recipes).hexdigest()[:10]
    if not succeeds("docker", "image", "inspect", tag):
        build = ["docker", "build", "--force-rm", "--build-arg", f"BASE={base}", "--tag", tag, str(_RECIPES)]
        long_step(f"Building {tag}", build, WORK / "vm.log")
    return tag


@dataclass(frozen=True)
class MixedLab(Lab):
    """A lab in which the hosts named in `machines` are virtual machines, and can be entered by SSH alone."""

    machines: frozenset[str] = frozenset()

    def up(self, hostnames: dict[str, str], installed: bool = True) -> None:
        images = {False: ensure_image(SUITE, installed), True: ensure_vm_image()}
        self.create()
        for is_machine, image in images.items():
            self.start({host: name for host, name in hostnames.items() if (host in self.machines) == is_machine}, image)

    def wait_for_boot(self, host: str) -> None:
        if host not in self.machines:
            super().wait_for_boot(host)
            return
        self.write_connections()
        deadline = time.monotonic() + _BOOT_SECONDS
        while ssh(self, host, "root", "systemctl is-active multi-user.target").returncode != 0:
            if time.monotonic() > deadline or not succeeds("docker", "exec", self.container(host), "true"):
                raise SystemExit(f"{host} did not boot:\n{output('docker', 'logs', self.container(host))}")
            time.sleep(1)


def ssh(lab: Lab, host: str, user: str, script: str) -> subprocess.CompletedProcess[str]:
    """A login of its own, which shares no connection."""
    address = json.loads(lab.connections.read_text())["all"]["hosts"][host]["ansible_host"]
    options = [f"-o{option}" for option in (*_SSH_OPTIONS, "ConnectTimeout=10")]
    argv = ["ssh", "-F", "none", "-i", str(lab.folder / "key"), *options, f"{user}@{address}", script]
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
