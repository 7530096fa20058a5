"""Keep new jobs off nodes while their slurmd is replaced."""

from typing import Any, Dict, List, Optional

from .._slurm import Controller
from .._verify import verify

REASON = "hpcops.slurm is upgrading it"


def hold(names: List[str]) -> Dict[str, Dict[str, Any]]:
    """Return the nodes as they were. With slurmctld stopped by an interrupted run, they are held already."""
    controller = Controller.running()
    if not controller:
        return {}
    nodes = controller.nodes()
    controller.drain(names, REASON)
    return {name: nodes[name] for name in names if name in nodes}


def admit(names: List[str], expected: Dict[str, Optional[int]], patience: float) -> Dict[str, str]:
    """Wait for the `expected` nodes to register, return to service those of `names` that have, and say what ails."""
    faults: Dict[str, str] = verify(expected, {}, patience, [])["faults"]
    controller = Controller.reachable() or Controller()
    nodes = controller.nodes()
    controller.undrain([name for name in names if name not in faults and nodes.get(name, {}).get("reason") == REASON])
    return faults
