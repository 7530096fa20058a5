"""One container for each host of an inventory, on a network of the lab's own."""

import json
import os
import shutil
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .images import chosen_base, ensure_image, has_own_packages
from .shell import WORK, output, succeeds, tool

# What systemd and slurmd need, short of --privileged.
_SYSTEMD_OPTIONS = [
    *("--cgroupns", "private", "--tmpfs", "/run:exec", "--tmpfs", "/run/lock", "--env", "container=docker"),
    *("--cap-add", "SYS_ADMIN", "--cap-add", "NET_ADMIN", "--cap-add", "SYS_NICE"),
    *("--security-opt", "seccomp=unconfined", "--security-opt", "apparmor=unconfined"),
]
_BOOT_SECONDS = 120


@dataclass(frozen=True)
class Lab:
    name: str

    @property
    def label(self) -> str:
        """Also the name of the lab's network and of its shared volume."""
        return f"hpcops-{self.name}"

    @property
    def folder(self) -> Path:
        return WORK / self.name

    @property
    def connections(self) -> Path:
        """An inventory that says how to reach the hosts, to be given beside the cluster's own."""
        return self.folder / "connections.yml"

    @property
    def _sockets(self) -> Path:
        """Not in the checkout, whose path may be too long for a socket."""
        return Path.home() / ".ansible" / "cp" / self.name

    def container(self, host: str) -> str:
        return f"{self.label}-{host}"

    def up(self, hostnames: dict[str, str], installed: bool = False) -> None:
        """A new lab of hosts on the chosen base image."""
        image = ensure_image(chosen_base(), installed)
        self.create(internal=has_own_packages(chosen_base()))
        self.start(hostnames, image)

    def create(self, internal: bool = True) -> None:
        """Make the network, the shared volume and the SSH key, in place of any earlier ones."""
        self.destroy()
        self.folder.mkdir(parents=True)
        output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", str(self.folder / "key"))
        output("docker", "network", "create", *(["--internal"] if internal else []), self.label)

    def start(self, hostnames: dict[str, str], image: str, options: Sequence[str] = ()) -> None:
        """Start hosts afresh (inventory name -> hostname) and wait until they have booted."""
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda host: self._start(host, hostnames[host], image, options), hostnames))
            list(pool.map(self.wait_for_boot, hostnames))
        shutil.rmtree(self._sockets, ignore_errors=True)
        self.write_connections()

    def wait_for_boot(self, host: str) -> None:
        deadline = time.monotonic() + _BOOT_SECONDS
        while not succeeds("docker", "exec", self.container(host), "systemctl", "is-active", "multi-user.target"):
            if time.monotonic() > deadline:
                raise SystemExit(f"{host} did not boot:\n{output('docker', 'logs', self.container(host))}")
            time.sleep(0.2)

    def write_connections(self) -> None:
        # A stopped host has no address, and keeps the one that it had.
        hosts = json.loads(self.connections.read_text())["all"]["hosts"] if self.connections.exists() else {}
        for found in json.loads(output("docker", "inspect", *self._containers())):
            if address := found["NetworkSettings"]["Networks"][self.label]["IPAddress"]:
                hosts[found["Name"].removeprefix(f"/{self.label}-")] = {"ansible_host": address}
        variables = {
            "ansible_user": "root",
            "ansible_ssh_private_key_file": str(self.folder / "key"),
            "ansible_ssh_common_args": "-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR",
            # Labs reuse addresses, so one must never take over another's connections.
            "ansible_control_path_dir": str(self._sockets),
            "ansible_python_interpreter": "/usr/bin/python3" if has_own_packages(chosen_base()) else "auto_silent",
        }
        inventory = {"all": {"hosts": hosts, "vars": variables}}
        if builder := os.environ.get("LAB_BUILDER"):
            inventory["slurm_builder"] = {"hosts": {builder: {}}}
        self.connections.write_text(json.dumps(inventory, indent=2))

    def destroy(self) -> None:
        if containers := self._containers():
            output("docker", "rm", "--force", *containers)
        succeeds("docker", "network", "rm", self.label)
        succeeds("docker", "volume", "rm", self.label)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _containers(self) -> list[str]:
        return output("docker", "ps", "--all", "--quiet", "--filter", f"label={self.label}").split()

    def _start(self, host: str, hostname: str, image: str, options: Sequence[str]) -> None:
        succeeds("docker", "rm", "--force", self.container(host))
        output(
            *("docker", "run", "--detach", "--pull", "never", "--name", self.container(host), "--label", self.label),
            *("--network", self.label, "--hostname", hostname, "--network-alias", hostname),
            *("--volume", f"{self.label}:/shared", "--env", "LAB_SSH_KEY=" + (self.folder / "key.pub").read_text()),
            *_SYSTEMD_OPTIONS,
            *options,
            image,
            "/usr/local/sbin/lab-boot",
        )


def hostnames_in(inventory: Path) -> dict[str, str]:
    """Each host's hostname: its `lab_hostname` variable, else its short inventory name."""
    listing = json.loads(output(tool("ansible-inventory"), "--inventory", str(inventory), "--list"))
    variables = listing.pop("_meta")["hostvars"]
    hosts = sorted({host for group in listing.values() for host in group.get("hosts", [])})
    return {host: variables.get(host, {}).get("lab_hostname", host.split(".")[0]) for host in hosts}
