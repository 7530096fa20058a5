"""Copy StateSaveLocation while slurmctld writes to it, and put a copy back."""

import contextlib
import os
import shutil
from typing import IO, Any, Dict, List, Optional

from .._commands import HostError
from .._files import as_owner_of
from .._layout import SLURM_CONF
from .._rehearsal import state
from .._rehearsal.live import LiveController
from .._rehearsal.settings import Settings
from . import bundles, job_ids

_QUEUE = "job_state"
# A heartbeat would tell a standby that the primary lives.
_NOT_STATE = ("heartbeat", "lost+found")
_SAVES_AWAITED = 8


def capture(sink: Any) -> Dict[str, Any]:
    """Copy the live state, and return what a restore needs to know of the queue."""
    settings = Settings(SLURM_CONF, {})
    live = LiveController(SLURM_CONF, settings)
    folder, queue = live.state_folder, live.queue()
    if not os.path.isdir(folder):
        raise HostError(f"{folder} (StateSaveLocation) is not there")
    with as_owner_of(folder):
        before = state.stamp(folder)
    if live.answers:
        live.ask_for_save()
        with as_owner_of(folder):
            if not any(state.wait_for_save(folder, before) for __ in range(_SAVES_AWAITED)):
                raise HostError(f"slurmctld does not save its queue in {folder}. Is that full? See slurmctld's log.")
    header = pack(folder, sink)
    if not header:
        raise HostError(f"{folder} (StateSaveLocation) holds no {_QUEUE}, so there is no queue to back up.")
    later = live.queue() or {}
    return {
        "cluster": settings.get("ClusterName").lower(),
        "next_job_id": job_ids.next_id(header),
        "max_job_count": int(settings.get("MaxJobCount", "10000"), 0),
        "max_job_id": int(settings.get("MaxJobId", "67043328"), 0),
        # The queue changes meanwhile. A job that may be either is taken as waiting, which errs on the safe side.
        "queue": None
        if queue is None
        else {
            "running": [number for number, job in queue.items() if job.started],
            "waiting": sorted(
                {number for jobs in (queue, later) for number, job in jobs.items() if job.unfinished}
                - {number for number, job in queue.items() if job.started}
            ),
            "arrays": [number for number, job in later.items() if "_" in job.label and job.state == "PENDING"],
        },
    }


def pack(folder: str, sink: Any) -> Optional[bytes]:
    """Return the header of the queue that was copied.

    slurmctld replaces a state file and never rewrites it, so those that are opened together are of one moment. It
    writes a job's script before it saves the job, so the scripts are read last.
    """
    header = None
    with bundles.writing(sink) as bundle, contextlib.ExitStack() as stack:
        with as_owner_of(folder):
            entries = [name for name in os.listdir(folder) if name not in _NOT_STATE and not name.endswith(".new")]
            names = {name[:-4] if name.endswith(".old") else name for name in entries}
            # For a moment during each save, only the old file exists.
            opened = {name: _open(folder, name) or _open(folder, name + ".old") for name in sorted(names)}
        for name, file in opened.items():
            if file:
                stack.enter_context(file)
                header = os.pread(file.fileno(), job_ids.HEADER_BYTES, 0) if name == _QUEUE else header
                bundles.add(bundle, name, file)
        with as_owner_of(folder):
            for name in _files_below(folder):
                file = _open(folder, name)
                if file:
                    with file:
                        bundles.add(bundle, name, file)
    return header


def unpack(source: IO[bytes], folder: str, next_job_id: int) -> None:
    """Replace all that the folder holds. The folder itself stays, since it may be a mount point."""
    with as_owner_of(folder):
        for name in set(os.listdir(folder)) - {"lost+found"}:
            path = os.path.join(folder, name)
            if os.path.isdir(path) and not os.path.islink(path):
                shutil.rmtree(path)
            else:
                os.unlink(path)
        for member, content in bundles.members(source):
            path = os.path.join(folder, member.name)
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, member.mode & 0o700), "wb") as file:
                if member.name == _QUEUE:
                    file.write(job_ids.advanced(content.read(job_ids.HEADER_BYTES), next_job_id))
                shutil.copyfileobj(content, file)
    os.sync()


def next_job_id(folder: str) -> int:
    """That of the state which is there now, or 0."""
    with contextlib.suppress(OSError, HostError), as_owner_of(folder), open(os.path.join(folder, _QUEUE), "rb") as file:
        return job_ids.next_id(file.read(job_ids.HEADER_BYTES))
    return 0


def _files_below(folder: str) -> List[str]:
    def refuse(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if parent == folder:
            folders[:] = set(folders) - set(_NOT_STATE)
        else:
            found += [os.path.relpath(os.path.join(parent, name), folder) for name in names]
    return found


def _open(folder: str, name: str) -> Optional[IO[bytes]]:
    """None for what is no plain file, or has just been purged."""
    path, owner = os.path.join(folder, name), os.geteuid()
    try:
        return open(path, "rb") if os.path.isfile(path) else None
    except FileNotFoundError:
        return None
    except PermissionError:
        # Someone has left a file of root's there.
        os.seteuid(0)
        try:
            return open(path, "rb")
        finally:
            os.seteuid(owner)
