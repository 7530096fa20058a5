"""Ask Slurm whether the cluster works."""

import time
from typing import Any, Dict, List, Optional

from . import _munge, _systemd
from ._commands import HostError
from ._slurm import Controller, fault, is_asleep


def verify(
    expected: Dict[str, Optional[int]], credentials: Dict[str, str], patience: float, revive: List[str]
) -> Dict[str, Any]:
    """Wait for nodes to register. `expected` gives each the slurmd start time that must be gone by then, if any."""
    controller, began = Controller(), time.time()
    rejected = {
        host: reason for host, reason in zip(credentials, map(_munge.rejection, credentials.values())) if reason
    }
    deadline, pause = time.monotonic() + patience, 0.1
    while True:
        if not _systemd.is_active("slurmctld") or not controller.answers():
            raise HostError("slurmctld does not answer:\n" + _systemd.last_words("slurmctld", began - 60))
        nodes = controller.nodes()
        faults = _faults(expected, nodes)
        # Waiting mends no invalid node, but one that was invalid before may not have registered again yet.
        settled = all("invalid" in why for why in faults.values()) and time.time() - began > patience / 10
        if not faults or settled or time.monotonic() > deadline:
            break
        time.sleep(pause)
        pause = min(pause * 1.3, 2)
    drained_by_slurm = [name for name in revive if name in nodes and name not in faults and nodes[name]["reason"]]
    controller.undrain(drained_by_slurm)
    return {"faults": faults, "rejected": rejected}


def _faults(expected: Dict[str, Optional[int]], nodes: Dict[str, Dict[str, Any]]) -> Dict[str, str]:
    faults = {}
    for name, old_start in expected.items():
        why = fault(nodes[name]) if name in nodes else "unknown to slurmctld"
        if not why and old_start is not None and nodes[name]["started"] == old_start and not is_asleep(nodes[name]):
            why = "slurmd did not take the new config"
        if why:
            faults[name] = why
    return faults
