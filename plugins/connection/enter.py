# GNU General Public License v3.0 or later (see LICENSE)
"""Reach a chroot or a container on the control node."""

DOCUMENTATION = r"""
name: enter
short_description: Reach a chroot or a container on the control node
description:
  - Runs tasks as root in a folder that holds a system's root, or behind a command such as C(podman exec).
  - A folder gets C(/proc), C(/sys), C(/dev) and the control node's C(/etc/resolv.conf) for the length of each command,
    in namespaces of its own, so no mount or process is left behind. This needs root, or C(sudo) with no password.
author: hpcops.slurm maintainers (!UNKNOWN)
options:
  folder:
    description: The absolute path of the root.
    type: str
    vars:
      - name: inventory_hostname
      - name: ansible_host
  command:
    description: In place of a folder, a command that runs its further arguments as root and passes its input on.
    type: str
    vars:
      - name: ansible_enter_command
"""

EXAMPLES = r"""
slurm_image:
  hosts:
    compute-chroot: {ansible_connection: hpcops.slurm.enter, ansible_host: /srv/images/compute}
    login-container: {ansible_connection: hpcops.slurm.enter, ansible_enter_command: podman exec -i login}
"""

import os
import shlex
import subprocess
from pathlib import Path

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.connection import ConnectionBase

# A link in the image would lead a mount out of it.
_CHROOT = """
cd "$0"
plain() { [ ! -L "$1" ] && [ -e "$1" ]; }
! plain proc || mount -t proc proc proc
! plain sys || mount -t sysfs -o ro sysfs sys
! plain dev || mount --rbind /dev dev
if plain etc && plain etc/resolv.conf && [ -e /etc/resolv.conf ]; then
    mount --bind -o ro /etc/resolv.conf etc/resolv.conf
fi
exec env -i HOME=/root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin chroot . "$@"
"""


class Connection(ConnectionBase):
    transport = "hpcops.slurm.enter"
    has_pipelining = True
    has_tty = False
    # So Ansible asks for no sudo inside.
    default_user = "root"
    _connected = False

    def _connect(self) -> "Connection":
        if not self._connected:
            done = self._run("true", b"")
            if done.returncode != 0:
                raise AnsibleConnectionFailure(f"The image cannot be entered: {done.stderr.decode(errors='replace')}")
            self._connected = True
        return self

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        super().exec_command(cmd, in_data=in_data, sudoable=sudoable)
        done = self._run(cmd, in_data or b"")
        return done.returncode, done.stdout, done.stderr

    def put_file(self, in_path: str, out_path: str) -> None:
        self._must("cat >" + shlex.quote(out_path), Path(in_path).read_bytes())

    def fetch_file(self, in_path: str, out_path: str) -> None:
        Path(out_path).write_bytes(self._must("cat <" + shlex.quote(in_path), b""))

    def close(self) -> None:
        self._connected = False

    def _must(self, script: str, given: bytes) -> bytes:
        rc, output, errors = self.exec_command(script, given)
        if rc != 0:
            raise AnsibleError(f"`{script}` failed in the image: {errors.decode(errors='replace')}")
        return output

    def _run(self, script: str, given: bytes) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                [*self._way_in(), "/bin/sh", "-c", script], input=given, capture_output=True, check=False
            )
        except OSError as error:
            raise AnsibleConnectionFailure(f"The image cannot be entered: {error}") from error

    def _way_in(self) -> list[str]:
        if command := self.get_option("command"):
            return shlex.split(command)
        folder = str(self.get_option("folder"))
        if not os.path.isabs(folder) or os.path.realpath(folder) == "/":
            raise AnsibleConnectionFailure(
                f"ansible_host is {folder!r}; make it the absolute path of an image's root, "
                "or set ansible_enter_command for a container."
            )
        as_root = ["sudo", "--non-interactive"] if os.geteuid() else []
        return [*as_root, "unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", _CHROOT, folder]
