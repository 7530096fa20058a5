"""Make a host's parts of a backup."""

import os
import time
from typing import Any, Dict, List

from .._commands import HostError
from .._database import Database
from . import dump, files, owed, parts, state


def pack(names: List[str], scratch: str, login_uid: int) -> Dict[str, Any]:
    folder, facts = parts.transfer_folder(scratch), {"created": time.time()}
    parts.clear(scratch)
    if parts.DUMP in names and os.path.exists(owed.WAITING_DUMP):
        raise HostError("a restore has not finished loading the database. Run hpcops.slurm.restore again first.")
    try:
        for name in names:
            with parts.create(scratch, name, login_uid) as file:
                sink = parts.Careful(file)
                if name == parts.STATE:
                    facts.update(state.capture(sink))
                elif name == parts.DUMP:
                    dump.save(Database.of(), sink)
                else:
                    files.pack(sink)
    except BaseException:
        parts.clear(scratch)
        raise
    paths = {name: os.path.join(folder, name) for name in names}
    return {"fetch": paths, "parts": {name: parts.measure_file(path) for name, path in paths.items()}, "facts": facts}
