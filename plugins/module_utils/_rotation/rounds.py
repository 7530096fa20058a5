"""Keys that Slurm's daemons read themselves change host by host, in rounds.

The auth/slurm key takes three: accept the new key too, sign with it, and forget the old one. Hosts in neighbouring
rounds understand each other, so the cluster works wherever a run stops. The JWT key takes only the last.
"""

import contextlib
import os
import time

from .. import _daemons, _files, _systemd
from .._commands import HostError, must
from .._layout import CONFIG_FOLDER, SECRETS, load, read_text, store
from .._manifest import Manifest
from .._slurm import Controller, fault
from .._verify import verify
from . import keys

ACCEPT, SIGN, FORGET = 1, 2, 3
KEY_SET = CONFIG_FOLDER + "/slurm.jwks"
_PROGRESS = keys.FOLDER + "/progress.json"
_RELOAD_SECONDS = 10
_RELOADS = 6
_CLOCK_BOOTTIME = 7
_REGISTER_SECONDS = 30


def advance(name: str, number: int, role: str, reexecutes: bool) -> None:
    """A host that is further on already stays there."""
    if load(_PROGRESS).get("round", 0) >= number or (number < FORGET and keys.is_installed(name)):
        return
    manifest, path = Manifest(), SECRETS[name]
    if number == FORGET:
        keys.install(name, manifest)
        if name == "auth_key":
            _files.remove(KEY_SET)
            manifest.note(KEY_SET, None)
    else:
        pair = [_files.read(path) or b"", keys.new_key()]
        content = keys.key_set(pair if number == ACCEPT else pair[::-1])
        keys.write_like(path, KEY_SET, content)
        # If the host drops out here, the site.yml that catches it up removes the file.
        manifest.note(KEY_SET, content)
    manifest.save()
    readers = ["slurmdbd", *(["slurmd", "sackd"] if name == "auth_key" else [])]
    for service in filter(_systemd.is_active, readers):
        if service == "slurmdbd":
            _daemons.act({"name": service}, ["restart"], manifest)
        else:
            _reload(service)
    if role == "standby":
        _daemons.act({"name": "slurmctld", "stage": "nodes"}, ["restart"], manifest)
    elif role:
        _renew_controller(manifest, reexecutes)
    store(_PROGRESS, {"round": number})


def _renew_controller(manifest: Manifest, reexecutes: bool) -> None:
    controller = Controller.running()
    nodes = controller.nodes() if controller and reexecutes else {}
    manifest.partitions = dict(controller.partitions() if controller else {}, **manifest.partitions)
    manifest.save()
    # A slurmd's start time has whole seconds.
    time.sleep(max(0.0, min(1.0, max([node["started"] or 0 for node in nodes.values()] or [0]) + 1 - time.time())))
    _daemons.act({"name": "slurmctld"}, ["reload" if reexecutes else "restart"], manifest)
    manifest.save()
    # A reconfigure reloads every slurmd, and the next round's reload is not to meet that.
    verify({name: node["started"] for name, node in nodes.items() if not fault(node)}, {}, _REGISTER_SECONDS, [])


def _reload(service: str) -> None:
    """Unlike a restart, it keeps the socket through which jobs get credentials. It ends in a new process."""
    written = int(time.clock_gettime(_CLOCK_BOOTTIME) * os.sysconf("SC_CLK_TCK"))
    for __ in range(_RELOADS):
        must(["systemctl", "reload", service], timeout=120)
        deadline = time.monotonic() + _RELOAD_SECONDS
        while time.monotonic() < deadline:
            if _started(service) >= written:
                return
            time.sleep(0.1)
    raise HostError(f"{service} does not take the key:\n" + _systemd.last_words(service, time.time() - 120))


def _started(service: str) -> int:
    """When its main process began, in the kernel's ticks since the boot."""
    pid = must(["systemctl", "show", "--property=MainPID", "--value", service]).strip()
    with contextlib.suppress(OSError, IndexError):
        return int((read_text(f"/proc/{pid}/stat") or "").rpartition(")")[2].split()[19])
    return 0
