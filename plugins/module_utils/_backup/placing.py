"""Put a backup's parts in place on a host. site.yml then installs and starts the daemons."""

import contextlib
import os
import shutil
from typing import Any, Dict, List, Optional

from .. import _daemons, _files, _systemd, _unfinished
from .._commands import HostError
from .._layout import HOME, SLURM_CONF, load, store
from .._rehearsal.live import LiveController
from .._rehearsal.settings import Settings
from .._slurm import Controller
from .._upgrade.daemons import stopped
from . import files, owed, parts, state
from .traces import traces


def look(since: float, is_node: bool, is_lead: bool) -> Dict[str, Any]:
    notes = {"state": owed.STATE_NOTE, "database": owed.DATABASE_NOTE}
    found: Dict[str, Any] = {"restored": {name: load(path).get("archive") for name, path in notes.items()}}
    found["is_loading"] = os.path.exists(owed.WAITING_DUMP)
    found["is_unconverted"] = "slurmdbd" in stopped()
    return dict(found, **(traces(since) if is_node else {}), **(_live_queue() if is_lead else {}))


def receive(sizes: Dict[str, int], scratch: str, login_uid: int) -> Dict[str, Any]:
    """Make the empty files that the control node then fills."""
    parts.clear(scratch)
    for name in sizes:
        with parts.create(scratch, name, login_uid) as file:
            parts.need_room(file, sum(sizes.values()))
    return {"send": {name: os.path.join(parts.transfer_folder(scratch), name) for name in sizes}}


def check(measures: Dict[str, Any], scratch: str) -> Dict[str, Any]:
    for name, measure in measures.items():
        path = os.path.join(parts.transfer_folder(scratch), name)
        os.chown(path, 0, 0)
        if parts.measure_file(path) != measure:
            raise HostError(f"{name} was damaged on its way here. Run again.")
    return {}


def stop(services: List[str], note: Optional[Dict[str, Any]]) -> Dict[str, Any]:
    """They are disabled too, so that a reboot starts none of them on half a restore."""
    if note:
        _unfinished.begin("restore", note)
    units = _systemd.states(services) if services else {}
    for name, unit in units.items():
        if unit["active"] or unit["enabled"]:
            _daemons.stop(name, for_good=True)
    return {"changed": True, "stopped": [name for name, unit in units.items() if unit["active"]]}


def place_state(scratch: str, folder: str, next_job_id: int, note: Dict[str, Any], **wanted: Any) -> Dict[str, Any]:
    source = parts.transfer_folder(scratch)
    _files.remove(owed.STATE_NOTE)
    _files.make_folder(folder)
    if os.stat(folder).st_uid == 0 and not set(os.listdir(folder)) - {"lost+found"}:
        _files.set_access(folder, str(wanted["account"]["uid"]), "0700")
    with _files.as_owner_of(folder):
        is_used = bool(os.listdir(folder))
    if is_used:
        next_job_id = max(next_job_id, state.next_job_id(folder))
        with owed.keeping(parts.STATE) as sink:
            state.pack(folder, parts.Careful(sink))
        os.sync()
    with open(os.path.join(source, parts.STATE), "rb") as bundle:
        state.unpack(bundle, folder, next_job_id)
    with open(os.path.join(source, parts.CONTROLLER_FILES), "rb") as bundle:
        files.unpack(bundle, service="slurmctld", **wanted)
    store(owed.STATE_NOTE, note)
    return {"changed": True, "kept": is_used}


def place_database(scratch: str, note: Dict[str, Any], **wanted: Any) -> Dict[str, Any]:
    source = parts.transfer_folder(scratch)
    with open(os.path.join(source, parts.DATABASE_FILES), "rb") as bundle:
        files.unpack(bundle, service="slurmdbd", **wanted)
    # Whatever a load that was interrupted has left is not worth keeping, and needs no consent.
    is_cleared = os.path.exists(owed.WAITING_DUMP) and load(owed.DATABASE_NOTE).get("is_cleared")
    store(owed.DATABASE_NOTE, dict(note, is_cleared=bool(is_cleared)))
    partial = os.path.join(HOME, ".partial-" + parts.DUMP)
    shutil.move(os.path.join(source, parts.DUMP), partial)
    os.sync()
    os.rename(partial, owed.WAITING_DUMP)
    return {"changed": True}


def end(scratch: str, is_whole: bool) -> Dict[str, Any]:
    parts.clear(scratch)
    if is_whole:
        _unfinished.end()
    return {}


def _live_queue() -> Dict[str, Any]:
    """slurmctld also knows the jobs that have no slurmstepd yet. One that fails here is no reason not to replace it."""
    with contextlib.suppress(HostError):
        controller = Controller.running()
        if controller:
            queue = LiveController(SLURM_CONF, Settings(SLURM_CONF, {})).queue() or {}
            started = [[number, job.nodes] for number, job in queue.items() if job.started]
            return {"partitions": list(controller.partitions()), "started": started}
    return {}
