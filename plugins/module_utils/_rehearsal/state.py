"""A copy of the controller's saved state."""

import contextlib
import glob
import os
import re
import time
from typing import Callable, Dict, List, NamedTuple, Optional, Tuple, TypeVar

from .._files import as_owner_of
from . import view
from .stand_ins import STATE

_COPIED = ("clustername", "last_config_lite", "last_tres")
# Triggers name programs to run, and the database's cache is not used.
_LEFT_OUT = ("trigger_state", "assoc_mgr_state")
# slurmctld saves a change to the queue at most five seconds after the last save.
_SAVE_SECONDS = 7

T = TypeVar("T")
Stamp = Optional[Tuple[int, int]]


class State(NamedTuple):
    files: Dict[str, bytes]
    job_folders: List[str]


def copy(folder: str, only: str = "") -> State:
    if not os.path.isdir(folder):
        return State({}, [])
    return _read_as_owner(folder, lambda: read_state(folder, only))


def restore(state: State, owner: int) -> None:
    """Only to be called in the fence. Empty job folders do: Slurm reads a script only to start it."""
    for name, content in state.files.items():
        view.put(os.path.join(STATE, name), content, 0o600, owner)
    for name in state.job_folders:
        os.makedirs(os.path.join(STATE, name))


def stamp(folder: str) -> Stamp:
    """Something that changes with each save of the queue."""
    try:
        status = _read_as_owner(folder, lambda: os.stat(os.path.join(folder, "job_state")))
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def wait_for_save(folder: str, previous: Stamp) -> bool:
    """Wait until the queue is saved again. False means that it was not."""
    deadline = time.monotonic() + _SAVE_SECONDS
    while time.monotonic() < deadline:
        if stamp(folder) not in (previous, None):
            return True
        time.sleep(0.05)
    return False


def read_state(folder: str, only: str = "") -> State:
    """All that a rehearsal uses, or only one file of it."""
    files = {}
    for name in [only] if only else {re.sub(r"\.old$", "", name) for name in os.listdir(folder)}:
        if name in _COPIED or (name.endswith("_state") and name not in _LEFT_OUT):
            # For a moment during each save, only the old file exists.
            for candidate in (name, name + ".old"):
                try:
                    with open(os.path.join(folder, candidate), "rb") as file:
                        files[name] = file.read()
                    break
                except (FileNotFoundError, IsADirectoryError):
                    continue
    paths = [] if only else glob.glob(os.path.join(glob.escape(folder), "hash.*", "job.*"))
    return State(files, [os.path.join(*path.split("/")[-2:]) for path in paths])


def _read_as_owner(folder: str, read: Callable[[], T]) -> T:
    """A file server may treat root as nobody."""
    with contextlib.suppress(PermissionError), as_owner_of(folder):
        return read()
    return read()
