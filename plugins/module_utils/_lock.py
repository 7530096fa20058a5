"""The controller's lock, and the nodes and partitions that are held still while a change lands."""

import time
from typing import Any, Dict, List, Optional

from . import _systemd
from ._commands import HostError
from ._layout import LOCK, load, store
from ._slurm import Controller

LIFETIME_SECONDS = 2 * 3600
HOLD_REASON = "hpcops.slurm is changing the config"


def acquire(holder: Dict[str, Any], change: str, surveyed_serial: int) -> None:
    """Take the lock, unless another run has taken it since our survey."""
    lock = load(LOCK)
    if lock.get("holder") == holder:
        return
    if lock.get("serial", 0) != surveyed_serial:
        raise HostError("Another run has started to change this cluster. Run again when it has finished.")
    lock.update(serial=surveyed_serial + 1, holder=holder, change=change, expires=time.time() + LIFETIME_SECONDS)
    store(LOCK, lock)


def hold(nodes: List[str], partitions: List[str]) -> None:
    """Keep new jobs off what is about to change, so that the last rehearsal stays true."""
    controller, lock = Controller.reachable(), load(LOCK)
    if controller:
        states = {name: state for name, state in controller.partitions().items() if name in partitions}
        store(LOCK, dict(lock, partitions=dict(states, **lock.get("partitions", {}))))
        controller.set_partitions(dict.fromkeys(states, "INACTIVE"))
        controller.drain(nodes, HOLD_REASON)


def release(holder: Dict[str, Any]) -> Optional[Dict[str, Any]]:
    """Return the nodes as the run leaves them, if slurmctld answers."""
    lock = load(LOCK)
    if lock.get("holder") != holder:
        raise HostError("another run holds it")
    controller = Controller.reachable() if _systemd.is_active("slurmctld") else None
    if controller:
        controller.set_partitions(lock.get("partitions", {}))
        # Slurm refuses to undrain a node that is invalid.
        nodes = controller.nodes().items()
        held = [name for name, node in nodes if node["reason"] == HOLD_REASON and "INVAL" not in node["state"]]
        controller.undrain(held)
    # With slurmctld down, the holds are left for the run that brings it back.
    store(LOCK, {"serial": lock["serial"], "partitions": {} if controller else lock.get("partitions", {})})
    return controller.nodes() if controller else None
