"""What a restore leaves for the moment at which site.yml starts a daemon, with packages and config in place."""

import os
import time
from typing import IO

from .. import _files
from .._commands import HostError
from .._database import Database
from .._layout import HOME, load, store
from .._slurm import Controller
from . import dump, parts

STATE_NOTE = HOME + "/restored-state.json"
DATABASE_NOTE = HOME + "/restored-database.json"
WAITING_DUMP = HOME + "/restored-" + parts.DUMP
REPLACED = HOME + "/replaced"
_JOBS_PER_COMMAND = 1000


def load_database() -> None:
    """Before slurmdbd starts. The dump stays until it is loaded whole, so slurmdbd never sees half of it."""
    if not os.path.exists(WAITING_DUMP):
        return
    database, note = Database.of(), load(DATABASE_NOTE)
    if not note.get("is_cleared") and not dump.is_empty(database):
        if not note["may_overwrite"]:
            raise HostError(
                f"the database {database.name} on {database.host} is not empty. To replace it, run "
                f'hpcops.slurm.restore again with -e \'{{"slurm_allow": ["{note["consent"]}"]}}\'. '
                f"To keep it, remove {WAITING_DUMP} and run site.yml."
            )
        with keeping(parts.DUMP) as sink:
            dump.save(database, parts.Careful(sink))
        os.sync()
    store(DATABASE_NOTE, dict(note, is_cleared=True))
    dump.load(database, WAITING_DUMP)
    _files.remove(WAITING_DUMP)


def hold_jobs(controller: Controller) -> None:
    """As soon as slurmctld answers: it schedules nothing in its first batch_sched_delay, 3 s by default."""
    note = load(STATE_NOTE)
    jobs = note.get("hold")
    if jobs:
        for start in range(0, len(jobs), _JOBS_PER_COMMAND):
            controller.hold(jobs[start : start + _JOBS_PER_COMMAND])
        store(STATE_NOTE, dict(note, hold=[]))


def keeping(name: str) -> IO[bytes]:
    """A file for what is about to be overwritten."""
    folder = os.path.join(REPLACED, time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()))
    os.makedirs(folder, 0o700, exist_ok=True)
    return open(os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
