"""Stop a host's daemons for an upgrade, and start them again, in this run or a later one."""

import os
import time
from typing import Any, Dict, List, Sequence

from .. import _daemons, _files, _slurmdbd, _systemd
from .._backup import owed
from .._commands import HostError, must, run
from .._layout import SLURM_CONF, load, store
from .._manifest import Manifest
from .._slurm import Controller
from . import timeouts
from .places import STOPPED

# In the order in which they start.
DAEMONS = ("slurmdbd", "slurmctld", "slurmd", "sackd", "slurmrestd")
_NO_LIMIT = "/run/systemd/system/{}.service.d/zz-hpcops-slurm-upgrade.conf"


def stopped() -> List[str]:
    return list(load(STOPPED).get("daemons", []))


def stop(names: Sequence[str] = DAEMONS) -> List[str]:
    """Return those that were running."""
    states, earlier = _systemd.states(list(names)), stopped()
    running = [name for name in reversed(names) if states[name]["active"]]
    if "slurmdbd" in running and "slurmdbd" in earlier and _is_converting():
        raise HostError("slurmdbd is still converting the database, and must not be stopped. Run again afterwards.")
    _owe(sorted({*earlier, *running}))
    for name in running:
        _daemons.stop(name)
    return running


def start(services: List[Dict[str, Any]]) -> List[str]:
    """Only those that an upgrade has stopped. Return the complaints of those that site.yml is left to start."""
    complaints = []
    for service in services:
        name = service["name"]
        if name not in stopped():
            continue
        if name == "slurmctld":
            _lift_time_limit(name)
        try:
            _act(service, [])
        except HostError as error:
            if not service.get("may_fail"):
                raise
            complaints.append(str(error))
        _started(name)
    return complaints


def note_partitions() -> None:
    """A restart would put them back in the states of slurm.conf."""
    controller, manifest = Controller.running(), Manifest()
    if controller:
        manifest.partitions = dict(controller.partitions(), **manifest.partitions)
        manifest.save()


def reread(service: Dict[str, Any], is_in_charge: bool) -> None:
    """Have a running slurmctld take the changed time-outs. One that stands by hears of no reconfigure."""
    if not _systemd.is_active("slurmctld"):
        return
    if not is_in_charge:
        _act(service, ["restart"])
    elif not timeouts.are_in_force():
        note_partitions()
        _act(service, ["reload"])


def convert(seconds: float) -> bool:
    """Start slurmdbd, and say whether it has come up within these seconds. Nothing ends it, however long it takes."""
    if "slurmdbd" not in stopped():
        return True
    if os.path.exists(owed.WAITING_DUMP):
        # A restore has left it, and has disabled slurmdbd.
        _daemons.stop("slurmdbd")
        owed.load_database()
        _daemons.enable(["slurmdbd"])
    began = time.time()
    if not _is_alive():
        _lift_time_limit("slurmdbd")
        run(["systemctl", "reset-failed", "slurmdbd"])
        must(["systemctl", "start", "--no-block", "slurmdbd"])
    try:
        while True:
            time.sleep(0.3)
            if not _is_alive():
                raise HostError("slurmdbd died:")
            if not _is_converting():
                break
            if time.time() > began + seconds:
                return False
        _slurmdbd.await_answer()
    except HostError as error:
        raise HostError(f"{error}\n{_systemd.last_words('slurmdbd', began - seconds)}".rstrip()) from error
    _started("slurmdbd")
    return True


def _is_alive() -> bool:
    unit = must(["systemctl", "show", "--property=ActiveState,Job", "slurmdbd"]).split()
    return "Job=" not in unit or "ActiveState=active" in unit


def _is_converting() -> bool:
    """slurmdbd listens only once the tables are in order."""
    return "Connection refused" in run(["sacctmgr", "show", "cluster"], 120, {"SLURM_CONF": SLURM_CONF}).output


def _act(service: Dict[str, Any], actions: List[str]) -> None:
    manifest = Manifest()
    _daemons.act(service, actions, manifest)
    manifest.save()


def _owe(names: List[str]) -> None:
    if names:
        store(STOPPED, {"daemons": names})
    else:
        _files.remove(STOPPED)


def _lift_time_limit(name: str) -> None:
    """systemd would kill a daemon that is still converting what it has stored."""
    _files.write(_NO_LIMIT.format(name), b"[Service]\nTimeoutStartSec=infinity\n", "root", "0644")
    must(["systemctl", "daemon-reload"], timeout=300)


def _started(name: str) -> None:
    if os.path.exists(_NO_LIMIT.format(name)):
        _files.remove(_NO_LIMIT.format(name))
        must(["systemctl", "daemon-reload"], timeout=300)
    _owe([other for other in stopped() if other != name])
