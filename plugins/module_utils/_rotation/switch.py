"""Every host changes its munge key at one moment, on its own, whatever becomes of the run.

munged takes one key, and a message that is refused is not sent again. One that cannot be delivered is. So around that
moment slurmctld is stopped, and each slurmstepd is frozen so that it says nothing to srun or to another node. The
jobs' own processes run on.

Arming thousands of hosts takes long and may be interrupted, so it binds none of them. What does is one command on the
controller, which makes a hidden, empty partition whose name holds the moment. Armed hosts look for it.
"""

import contextlib
import os
import re
import signal
import sys
import time
from typing import Any, Dict, Optional, cast

# The watcher gets a copy of what is imported by then, and _daemons would import _servers too late.
from .. import _daemons, _files, _servers, _systemd  # noqa: F401  # pylint: disable=unused-import
from .._commands import HostError, must, run
from .._exclusive import exclusive
from .._layout import load, store
from .._manifest import Manifest
from .._slurm import Controller
from .._steps import steps
from . import keys

UNIT = "hpcops-slurm-rotation"
_ORDERS = keys.FOLDER + "/orders.json"
_CODE = keys.FOLDER + "/code"
_SIGNAL = re.compile(r"hpcops-rotation-(\w+)-(\d+)")
# For the jobs that have just been started to reach their nodes.
LAUNCH_SECONDS = 2
_LONGEST_STOP_SECONDS = 60


def arm(orders: Dict[str, Any]) -> None:
    """`orders` holds the run's id, the host's role, the seconds between looks, the margin and the patience."""
    disarm()
    store(_ORDERS, orders)
    # The module's own files go when it ends.
    package = __name__.rsplit(".", 2)[0] + "."
    for name, module in list(sys.modules.items()):
        if name.startswith(package):
            path = name[len(package) :].replace(".", "/") + ("/__init__.py" if hasattr(module, "__path__") else ".py")
            source = cast(Any, module).__loader__.get_source(name) or ""
            _files.write(f"{_CODE}/hpcops/{path}", source.encode(), "root", "0600")
    python = [sys.executable, "-B", "-m", "hpcops._rotation.switch"]
    properties = [f"--property=WorkingDirectory={_CODE}", f"--property=ExecStopPost={' '.join(python)} thaw"]
    must(["systemd-run", "--unit", UNIT, "--collect", *properties, *python])
    while not load(_ORDERS).get("is_watching"):
        if not _systemd.is_active(UNIT):
            raise HostError("it cannot watch for the switch:\n" + _systemd.last_words(UNIT, time.time() - 120))
        time.sleep(0.1)


def disarm() -> None:
    run(["systemctl", "stop", UNIT])


def announce(identity: str, moment: int) -> None:
    name = f"hpcops-rotation-{identity}-{moment}"
    must(["scontrol", "create", "PartitionName=" + name, "State=INACTIVE", "Hidden=YES", "RootOnly=YES"])


def announced(identity: Optional[str] = None) -> Optional[int]:
    """The moment of this run's switch or, with no identity, of any."""
    matches = filter(None, map(_SIGNAL.fullmatch, Controller().partitions()))
    return next((int(match.group(2)) for match in matches if identity in (None, match.group(1))), None)


def withdraw() -> None:
    for name in filter(_SIGNAL.fullmatch, Controller().partitions()):
        must(["scontrol", "delete", "PartitionName=" + name])


def switch(role: str, moment: float, margin: float) -> None:
    """The margin is for the clocks. `role` is "lead" or "standby" on a controller."""
    manifest = Manifest()
    runs_controller = bool(role) and _systemd.is_active("slurmctld")
    try:
        _wait_until(moment - margin - LAUNCH_SECONDS)
        if runs_controller and role == "lead":
            # The other hosts are switching, so this one must too.
            with contextlib.suppress(HostError):
                _close_partitions(manifest)
            _wait_until(moment - margin)
        if runs_controller:
            _daemons.pause("slurmctld", _LONGEST_STOP_SECONDS)
        _wait_until(moment - margin)
        _signal_steps(signal.SIGSTOP)
        manifest.pending["munge"] = ["restart"]
        keys.install("munge_key", manifest)
        _wait_until(moment)
        _daemons.act({"name": "munge"}, ["restart"], manifest)
        del manifest.pending["munge"]
        manifest.save()
        _wait_until(moment + margin)
    finally:
        _signal_steps(signal.SIGCONT)
    if role:
        start_controller(role, manifest)


def start_controller(role: str, manifest: Manifest) -> None:
    """The partitions get the states that they had."""
    _daemons.act({"name": "slurmctld", "stage": "controller" if role == "lead" else "nodes"}, [], manifest)
    _daemons.cancel_resume("slurmctld")
    manifest.save()


def _close_partitions(manifest: Manifest) -> None:
    """One that is down takes jobs, and starts none."""
    controller = Controller()
    states = {name: state for name, state in controller.partitions().items() if not _SIGNAL.fullmatch(name)}
    manifest.partitions = dict(states, **manifest.partitions)
    manifest.save()
    controller.set_partitions({name: "DOWN" for name, state in states.items() if state in ("UP", "DRAIN")})
    withdraw()


def _signal_steps(number: int) -> None:
    for pid in steps():
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def _wait_until(moment: float) -> None:
    time.sleep(max(0.0, moment - time.time()))


def _watch() -> None:
    orders = load(_ORDERS)
    moment = announced(orders["id"])
    store(_ORDERS, dict(orders, is_watching=True))
    deadline = time.monotonic() + orders["patience"]
    while not moment and time.monotonic() < deadline:
        time.sleep(orders["interval"])
        with contextlib.suppress(HostError):
            moment = announced(orders["id"])
    if moment:
        with exclusive():
            switch(orders["role"], moment, orders["margin"])


if __name__ == "__main__":
    if sys.argv[1:] == ["thaw"]:
        _signal_steps(signal.SIGCONT)
    else:
        _watch()
