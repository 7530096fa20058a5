"""A host's part in each stage of a rotation."""

import contextlib
import math
import os
import shutil
import time
from typing import Any, Dict, Optional

from .. import _files, _munge, _systemd, _unfinished
from .._commands import HostError
from .._exclusive import exclusive
from .._layout import SLURM_CONF, digest
from .._manifest import Manifest
from .._rehearsal.settings import Settings
from .._slurm import Controller
from . import keys, rounds, switch

# For a look that began just before the announcement, on a busy host.
_SLACK_SECONDS = 2


def begin(name: str, key: bytes) -> Dict[str, Any]:
    """On the controller in charge. A switch that a killed run has set off is seen through first."""
    with contextlib.suppress(HostError):
        if _systemd.is_active(switch.UNIT) and _systemd.is_active("slurmctld") and switch.announced():
            _await_switch()
    with exclusive():
        if name == "auth_key" and os.path.exists(rounds.KEY_SET) and not _unfinished.read():
            raise HostError(f"{rounds.KEY_SET} is not ours, and Slurm uses it in place of slurm.key. Remove it first.")
        if not _unfinished.read():
            _check_partitions()
        _keep(name, key, "lead")
        if name == "munge_key" and not keys.is_installed(name):
            switch.disarm()
            # If a switch that was cut short has stopped it, catch_up does this.
            if _systemd.is_active("slurmctld"):
                switch.withdraw()
        return {"is_installed": keys.is_installed(name)}


def arm(name: str, key: bytes, role: str, orders: Optional[Dict[str, Any]]) -> Dict[str, Any]:
    """Keep the key and, with orders, watch for the moment to switch to it."""
    with exclusive():
        _keep(name, key, role)
        if orders:
            switch.arm(dict(orders, role=role))
    return {}


def commit(orders: Dict[str, Any]) -> Dict[str, Any]:
    with exclusive():
        if not _systemd.is_active(switch.UNIT) or not Controller.running():
            raise HostError("slurmctld, or the watch for the switch, has stopped")
        ahead = 2 * orders["interval"] + _SLACK_SECONDS + switch.LAUNCH_SECONDS + orders["margin"]
        switch.announce(orders["id"], math.ceil(time.time() + ahead))
    _await_switch()
    return {}


def catch_up(role: str) -> Dict[str, Any]:
    """Finish a switch that this host has missed, or that was cut short."""
    with exclusive():
        switch.disarm()
        manifest = Manifest()
        is_late = not keys.is_installed("munge_key") or "munge" in manifest.pending
        if is_late:
            switch.switch(role, time.time(), 0)
        elif role:
            switch.start_controller(role, manifest)
        if role == "lead":
            switch.withdraw()
    return {"is_late": is_late, "credential": _munge.credential()}


def advance(name: str, number: int, role: str, reexecutes: bool) -> Dict[str, Any]:
    with exclusive():
        rounds.advance(name, number, role, reexecutes)
    return {}


def end() -> Dict[str, Any]:
    with exclusive():
        switch.disarm()
        _unfinished.end()
        shutil.rmtree(keys.FOLDER, ignore_errors=True)
    return {}


def _check_partitions() -> None:
    strays = set(Controller().partitions()) - set(Settings(SLURM_CONF, {}).values("PartitionName"))
    if strays:
        raise HostError(
            f"slurm.conf lacks the partition {', '.join(sorted(strays))}, which slurmctld would drop with its jobs. "
            "Put it in slurm_partitions, or delete it."
        )


def _keep(name: str, key: bytes, role: str) -> None:
    if _files.read(keys.NEW_KEY) != key:
        switch.disarm()
        shutil.rmtree(keys.FOLDER, ignore_errors=True)
        _files.write(keys.NEW_KEY, key, "root", "0600")
    if role:
        _unfinished.begin("rotate_keys", {"key": name, "digest": digest(key)})


def _await_switch() -> None:
    while _systemd.is_active(switch.UNIT):
        time.sleep(0.5)
