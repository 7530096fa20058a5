"""What the fetched Slurm would mean for this host's plugins and running jobs."""

import contextlib
import glob
import os
import re
import socket
import struct
from typing import Dict, List, Optional

from .._lua.plugin_files import plugin_version
from .packages import Packages
from .places import TREE

_STEP_SOCKET = re.compile(r"_(\d+)\.\d+(\.\d+)?$")
# A slurmstepd answers with its own protocol version to any that is not too old for it.
_ANY_PROTOCOL = 0x7F00
_ANSWER_SECONDS = 5


def lost_plugins(packages: Packages, version: str) -> List[str]:
    """Those that are here now and will not be, or will no longer load."""
    old, new = packages.plugin_folder(), packages.plugin_folder(TREE)
    if not old or not new:
        return []
    gone = set(os.listdir(old)) - set(os.listdir(new))
    if (packages.version or "").split("-")[0] == version.split("-")[0]:
        gone &= {os.path.basename(path) for path in packages.own_files()}
    return sorted(name[: -len(".so")] for name in gone if name.endswith(".so"))


def spank_releases(packages: Packages, paths: List[str], folders: List[str]) -> Dict[str, Optional[str]]:
    """The release that each SPANK plugin is built for, once the new packages are installed."""
    own = packages.plugin_folder() or "/"
    found = {}
    for path in paths:
        places = [root + os.path.join(folder, path) for root in (TREE, "") for folder in folders or [own]]
        for place in list(filter(os.path.isfile, places))[:1]:
            found[path] = plugin_version(place, own + "/libslurmfull.so")
    return found


def step_protocols(spool: str) -> Dict[str, int]:
    """Job -> the oldest protocol among its slurmstepds, which stay as they are until the job ends."""
    found: Dict[str, int] = {}
    for path in glob.glob(re.sub("%[hn]", "*", glob.escape(spool)) + "/*_*.*"):
        job = _STEP_SOCKET.search(path)
        protocol = job and _protocol(path)
        if job and protocol:
            found[job.group(1)] = min(protocol, found.get(job.group(1), protocol))
    return found


def _protocol(path: str) -> Optional[int]:
    """The greeting that slurmd itself gives a step."""
    with contextlib.suppress(OSError, struct.error), socket.socket(socket.AF_UNIX) as step:
        step.settimeout(_ANSWER_SECONDS)
        step.connect(path)
        step.sendall(struct.pack("i", _ANY_PROTOCOL))
        return max(0, int(struct.unpack("i", step.recv(4, socket.MSG_WAITALL))[0]) >> 8)
    return None
