"""Try the new daemons, unpacked but not installed, on the live config and a copy of the state."""

import glob
from typing import Any, Dict, List, Optional

from .._layout import CONFIG_FOLDER, SERVED_FOLDER, SLURM_CONF, SLURMDBD_CONF, STUB_HEADER, read_text
from .._rehearsal import controller, database, node, policy
from .._rehearsal.stage import Request
from .places import TREE

# A long queue takes longer to read when it has to be converted.
_START_SECONDS = 300


def rehearse(daemons: List[str], node_name: Optional[str], trials: List[Dict[str, Any]]) -> Dict[str, Any]:
    request = Request(SLURM_CONF, _files(), _START_SECONDS, TREE)
    rehearsals = {
        "slurmctld": lambda: controller.rehearse(request),
        "slurmd": lambda: node.rehearse(request, node_name),
        "slurmdbd": lambda: database.rehearse(request._replace(config=SLURMDBD_CONF)),
    }
    verdicts = {daemon: rehearsals[daemon]() for daemon in daemons}
    tested = policy.rehearse(request, [policy.Trial(**trial) for trial in trials]) if trials else None
    return {
        "verdicts": {
            daemon: dict(verdict._asdict(), ended=[dict(job._asdict()) for job in verdict.ended])
            for daemon, verdict in verdicts.items()
        },
        "policy": tested and dict(tested._asdict()),
    }


def _files() -> Dict[str, Optional[str]]:
    """The SPANK plugins here are still the old Slurm's, and what the controller serves is out of the fence's reach."""
    stubs = [path for path in glob.glob(CONFIG_FOLDER + "/*.conf") if (read_text(path) or "").startswith(STUB_HEADER)]
    served = {path: read_text(path.replace(CONFIG_FOLDER, SERVED_FOLDER)) for path in stubs}
    return dict(served, **{CONFIG_FOLDER + "/plugstack.conf": ""})
