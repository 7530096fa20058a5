"""Stop the daemons of a host that has left the cluster, and take the cluster's keys off it."""

import os
from typing import Any, Dict, List

from .. import _daemons, _files, _systemd
from .._layout import CONFIG_FOLDER, MANIFEST, ORIGINAL, PREVIOUS, RECORD, SECRETS, WRITTEN
from .._manifest import Manifest
from .._mounts import is_local
from .._rotation.keys import NEW_KEY

KEYS = (*SECRETS.values(), CONFIG_FOLDER + "/slurm.jwks", NEW_KEY)
# munged holds its key in memory, so it must stop too.
_DAEMONS = ["slurmd", "sackd", "munge"]


def release(further: List[str]) -> Dict[str, Any]:
    """`further` names the site's own secret files."""
    keys = [*KEYS, *further]
    running = [name for name, state in _systemd.states(_DAEMONS).items() if state["active"] or state["enabled"]]
    for name in running:
        _daemons.stop(name, for_good=True)
    copies = [folder + path for path in keys for folder in ("", WRITTEN, PREVIOUS, ORIGINAL)]
    present = [path for path in copies if os.path.exists(path)]
    # On a file system that others mount, it may be the very file that they use.
    shared = [path for path in present if not is_local(path)]
    for path in set(present) - set(shared):
        _files.remove(os.path.realpath(path))
        _files.remove(path)
    # This comes last: while the manifest lists a service, site.yml says that the host is not done with.
    if os.path.exists(MANIFEST):
        _files.remove(RECORD)
        manifest = Manifest()
        for path in (*keys, RECORD):
            manifest.note(path, None)
        manifest.services, manifest.pending, manifest.undo = [], {}, {}
        manifest.save()
    return {"changed": bool(running) or present != shared, "shared": [path for path in shared if path in keys]}
