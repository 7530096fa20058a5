"""Keep new jobs off nodes while their slurmd is replaced."""

import time
from typing import Any, Dict, List, Optional

from .._commands import HostError
from .._slurm import Controller, fault

REASON = "hpcops.slurm is upgrading it"


def hold(names: List[str]) -> None:
    """With slurmctld stopped by an interrupted run, they are held already."""
    controller = Controller.running()
    if controller:
        controller.drain(names, REASON)


def admit(names: List[str], expected: Dict[str, int], patience: float) -> Dict[str, str]:
    """Return to service those of `names` that are in order, and say what ails the others.

    Each `expected` node must first register with a slurmd that has started since that time on its own clock.
    """
    controller, deadline = Controller.running(), time.monotonic() + patience
    if not controller:
        raise HostError("slurmctld does not answer.")
    while True:
        nodes = controller.nodes()
        ailments = ((name, _ailment(nodes.get(name), since)) for name, since in expected.items())
        faults = {name: why for name, why in ailments if why}
        if not faults or time.monotonic() > deadline:
            break
        time.sleep(0.3 + len(nodes) / 2000)
    controller.undrain(
        [name for name in names if name not in faults and nodes.get(name, {}).get("reason") == REASON], nodes
    )
    return faults


def _ailment(node: Optional[Dict[str, Any]], since: int) -> Optional[str]:
    if not node:
        return "unknown to slurmctld"
    return fault(node) or ("the new slurmd has not registered" if (node["started"] or 0) < since else None)
