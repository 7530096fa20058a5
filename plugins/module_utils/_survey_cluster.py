"""What only the controller can tell: the queue's state, the lock and Slurm's own view."""

import contextlib
import os
import posixpath
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, List, Optional, Tuple

from . import _files, _unfinished
from ._adoption.foreign import foreign_config
from ._client import Controllers, name_of, values_at
from ._database import Database, password_line
from ._extras_layout import INDEX
from ._grammar import INCLUDE, Line, include_path, scan
from ._hostlist import expand
from ._layout import (
    APPLIED_CONF,
    CONFIG_FOLDER,
    LOCK,
    RECORD,
    SERVED_FOLDER,
    SLURM_CONF,
    SLURMDBD_CONF,
    STUB_HEADER,
    digest,
    load,
    read_text,
    without_passwords,
)
from ._slurm import Controller
from ._upgrade.places import JOURNAL

_STATE_FILES = ("clustername", "job_state", "node_state")


def memory() -> Dict[str, Any]:
    """The cluster's record and config. Every host has them, so any can stand in for a reinstalled controller."""
    extras = load(INDEX)
    names = ("slurm.conf", "cgroup.conf", "gres.conf", *_further_names(extras))
    texts = {name: _config_text(name) for name in names}
    found = {"record": load(RECORD), "texts": texts, "applied": read_text(APPLIED_CONF), "extras": extras}
    return found if found["applied"] else dict(found, foreign=foreign_config())


def survey_controller(state_folder: str, node_names: List[str], servers: List[str], running: bool) -> Dict[str, Any]:
    record = load(RECORD)
    known = {name for names in record.get("nodes", {}) for name in expand(names)}
    known.update(server["hostname"] for server in record.get("servers", {}).values())
    new = [name for name in dict.fromkeys([*node_names, *servers]) if name not in known]
    controllers = Controllers(SLURM_CONF)
    others = [host for host in controllers.hosts if running or host != controllers.own] if controllers.hosts[1:] else []
    with ThreadPoolExecutor(32) as pool:
        states = dict(zip(map(name_of, others), pool.map(controllers.state, others)))
        unresolved = [name for name, found in zip(new, pool.map(_resolves, new)) if not found]
    controller = Controller.reachable() if running else None
    identities = {folder: _identity(folder) for folder in {state_folder, *_state_folders()}}
    return {
        "lock": load(LOCK),
        "unfinished": _unfinished.read(),
        "state": {folder: identity and identity[0] for folder, identity in identities.items()},
        "cluster_id": (identities[state_folder] or ("", ""))[1],
        "controllers": states,
        "unresolved": unresolved,
        "upgrade": load(JOURNAL),
        "nodes": controller.nodes_with_usage() if controller else None,
    }


def survey_database() -> Dict[str, Any]:
    """The password is named only by its digest."""
    password = Database.of().password if os.path.exists(SLURMDBD_CONF) else None
    return {
        "memory": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20,
        "password": password and digest(password_line(password)),
    }


def _further_names(index: Dict[str, Any]) -> List[str]:
    """The further config files on this host: ours, and those that slurm.conf includes, which may become ours."""
    heads = (line.pairs[0] for line in scan(read_text(SLURM_CONF) or "") if isinstance(line, Line))
    paths = [include_path(value, SLURM_CONF) for key, value in heads if key == INCLUDE]
    beside = [path for path in paths if path.startswith(CONFIG_FOLDER + "/") and posixpath.isfile(path)]
    return [*index.get("files", []), *(posixpath.relpath(path, CONFIG_FOLDER) for path in beside)]


def _config_text(name: str) -> Optional[str]:
    text = read_text(f"{CONFIG_FOLDER}/{name}")
    text = read_text(f"{SERVED_FOLDER}/{name}") if text and text.startswith(STUB_HEADER) else text
    return text if name == "slurm.conf" else text and without_passwords(text)


def _resolves(name: str) -> bool:
    with contextlib.suppress(OSError):
        return not socket.gethostbyname(name).startswith("127.")
    return False


def _state_folders() -> List[str]:
    return [folder for path in (SLURM_CONF, APPLIED_CONF) for folder in values_at(path)("StateSaveLocation")]


def _identity(folder: str) -> Optional[Tuple[str, str]]:
    """The name and ID of the cluster whose state a folder holds: None if it holds none, "" where it does not say."""
    if not os.path.isdir(folder):
        return None
    with _files.as_owner_of(folder):
        if not any(os.path.exists(os.path.join(folder, name)) for name in _STATE_FILES):
            return None
        with contextlib.suppress(PermissionError):
            name, __, number = (read_text(os.path.join(folder, "clustername")) or "").strip().partition("|")
            return name, number
    return "", ""
