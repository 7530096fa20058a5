"""The controller's lock, and the nodes and partitions that are held still while a change lands."""

import re
import time
from typing import Any, Dict, List, Optional

from ._commands import HostError
from ._layout import LOCK, load, store
from ._slurm import Controller, Nodes, in_service

LIFETIME_SECONDS = 2 * 3600
HOLD_REASON = "hpcops.slurm is changing the config"
# What Slurm puts in place of that if a slurmd registers while it and the controller have different files.
_MISMATCH = re.compile(r"^Low (socket|CPUs|RealMemory)|^gres/.* count |CoreSpec differ")


def acquire(holder: Dict[str, Any], change: str, surveyed_serial: int) -> None:
    """Take the lock, unless another run has taken it since our survey."""
    lock = load(LOCK)
    # SSH's retries may repeat a call that has done its work.
    if lock.get("holder") == holder:
        return
    if lock.get("serial", 0) != surveyed_serial:
        raise HostError("Another run has started to change this cluster. Run again when it has finished.")
    lock.update(serial=surveyed_serial + 1, holder=holder, change=change, expires=time.time() + LIFETIME_SECONDS)
    store(LOCK, lock)
    controller = Controller.running()
    if controller:
        controller.keep_down()


def hold(nodes: List[str], partitions: List[str]) -> None:
    """Keep new jobs off what is about to change, so that the last rehearsal stays true."""
    controller, lock = Controller.running(), load(LOCK)
    if not controller:
        return
    states = {name: state for name, state in controller.partitions().items() if name in partitions}
    held = in_service(nodes, controller.nodes()) if nodes else []
    lock.update(partitions=dict(states, **lock.get("partitions", {})), nodes=sorted({*lock.get("nodes", []), *held}))
    store(LOCK, lock)
    controller.set_partitions(dict.fromkeys(states, "INACTIVE"))
    controller.take_out(held, HOLD_REASON)


def release(holder: Dict[str, Any]) -> Optional[Nodes]:
    """Return the nodes as the run leaves them, if slurmctld answers."""
    lock = load(LOCK)
    if lock.get("holder") != holder:
        raise HostError("another run holds it")
    controller = Controller.running()
    if not controller:
        # The holds are left for the run that brings slurmctld back.
        store(LOCK, {key: lock[key] for key in ("serial", "nodes", "partitions") if key in lock})
        return None
    controller.set_partitions(lock.get("partitions", {}))
    held, nodes = set(lock.get("nodes", [])), controller.nodes()
    ours = {
        name: node
        for name, node in nodes.items()
        if node["reason"].startswith(HOLD_REASON) or (name in held and _MISMATCH.search(node["reason"]))
    }
    invalid = [name for name, node in ours.items() if "INVAL" in node["state"]]
    controller.undrain([name for name, node in ours.items() if "INVAL" not in node["state"]], nodes)
    store(LOCK, {"serial": lock["serial"], "nodes": invalid})
    return controller.nodes_with_usage()
