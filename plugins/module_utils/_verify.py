"""Ask Slurm whether the cluster works."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, List, Optional, Tuple

from . import _munge, _systemd
from ._commands import HostError
from ._slurm import Controller, Nodes, fault, is_asleep

_DECODERS = 8


def verify(
    expected: Dict[str, Optional[int]], credentials: Dict[str, str], patience: float, revive: List[str]
) -> Dict[str, Any]:
    """Wait for nodes to register. `expected` gives each the slurmd start time that must be gone by then, if any."""
    controller = Controller()
    # Each credential takes a process, and there is one for every host that changed.
    with ThreadPoolExecutor(_DECODERS) as pool:
        reasons = pool.map(_munge.rejection, credentials.values())
        nodes, faults = _await_nodes(controller, expected, patience)
        rejected = {host: reason for host, reason in zip(credentials, reasons) if reason}
    drained_by_slurm = [name for name in revive if name in nodes and name not in faults and nodes[name]["reason"]]
    controller.undrain(drained_by_slurm, nodes)
    return {"faults": faults, "rejected": rejected}


def _await_nodes(
    controller: Controller, expected: Dict[str, Optional[int]], patience: float
) -> Tuple[Nodes, Dict[str, str]]:
    began = time.time()
    deadline, pause = time.monotonic() + patience, 0.1
    while True:
        if not _systemd.is_active("slurmctld") or not controller.answers():
            raise HostError("slurmctld does not answer:\n" + _systemd.last_words("slurmctld", began - 60))
        nodes = controller.nodes()
        faults = _faults(expected, nodes)
        # Waiting mends no invalid node, but one that was invalid before may not have registered again yet.
        settled = all("invalid" in why for why in faults.values()) and time.time() - began > patience / 10
        if not faults or settled or time.monotonic() > deadline:
            return nodes, faults
        time.sleep(pause)
        pause = min(pause * 1.3, 2)


def _faults(expected: Dict[str, Optional[int]], nodes: Nodes) -> Dict[str, str]:
    faults = {}
    for name, old_start in expected.items():
        why = fault(nodes[name]) if name in nodes else "unknown to slurmctld"
        if not why and old_start is not None and nodes[name]["started"] == old_start and not is_asleep(nodes[name]):
            why = "slurmd did not take the new config"
        if why:
            faults[name] = why
    return faults
