"""What only the controller can tell: the queue's state, the lock and Slurm's own view."""

import contextlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, List, Optional

from ._grammar import Line, scan
from ._hostlist import expand
from ._layout import APPLIED_CONF, CONFIG_FOLDER, LOCK, RECORD, SLURM_CONF, load, read_text
from ._slurm import Controller

_STATE_FILES = ("clustername", "job_state", "node_state")


def memory() -> Dict[str, Any]:
    """The cluster's record and config. Every host has them, so any can stand in for a reinstalled controller."""
    texts = {name: read_text(f"{CONFIG_FOLDER}/{name}") for name in ("slurm.conf", "cgroup.conf", "gres.conf")}
    return {"record": load(RECORD), "texts": texts, "applied": read_text(APPLIED_CONF)}


def survey_controller(state_folder: str, node_names: List[str], running: bool) -> Dict[str, Any]:
    known = {name for names in load(RECORD).get("nodes", {}) for name in expand(names)}
    new = [name for name in node_names if name not in known]
    with ThreadPoolExecutor(32) as pool:
        unresolved = [name for name, found in zip(new, pool.map(_resolves, new)) if not found]
    controller = Controller.reachable() if running else None
    return {
        "lock": load(LOCK),
        "state": {folder: _state(folder) for folder in {state_folder, *_state_folders()}},
        "unresolved": unresolved,
        "nodes": controller.nodes() if controller else None,
    }


def _resolves(name: str) -> bool:
    with contextlib.suppress(OSError):
        return not socket.gethostbyname(name).startswith("127.")
    return False


def _state_folders() -> List[str]:
    lines = [
        line for path in (SLURM_CONF, APPLIED_CONF) for line in scan(read_text(path) or "") if isinstance(line, Line)
    ]
    return [value for line in lines for key, value in line.pairs if key.lower() == "statesavelocation"]


def _state(folder: str) -> Optional[str]:
    """The name of the cluster whose state a folder holds: None if it holds none, "" if it does not say."""
    if not any(os.path.exists(os.path.join(folder, name)) for name in _STATE_FILES):
        return None
    return (read_text(os.path.join(folder, "clustername")) or "").split("|")[0].strip()
