"""What a host's collectd has been given. Every survey asks, so this stays small."""

import os
from typing import Any, Dict, Optional

from . import _files, _systemd
from ._commands import HostError
from ._layout import HOME, digest, dumps, load

STATE = HOME + "/metrics.json"
LIBRARY = "/usr/local/lib/hpcops-slurm/hpcops_slurm"
_OUT_OF_ORDER = "out of order"


def request_digest(request: Optional[Dict[str, Any]]) -> Optional[str]:
    return digest(dumps(request).encode()) if request else None


def in_effect() -> Optional[str]:
    """The digest of the request that collectd is running, or None if it has none. Never fails a survey."""
    if not os.path.exists(STATE):
        return None
    try:
        state, service = load(STATE), _systemd.states(["collectd"])["collectd"]
        intact = all(_files.digest_of(path) == wanted for path, wanted in state["files"].items())
    except (HostError, OSError, KeyError):
        return _OUT_OF_ORDER
    return str(state.get("request", _OUT_OF_ORDER)) if intact and service["active"] else _OUT_OF_ORDER
