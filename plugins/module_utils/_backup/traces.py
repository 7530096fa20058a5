"""What a node knows of the jobs since a backup."""

import contextlib
import glob
import gzip
import os
import re
import time
from typing import Dict, Iterable, List, Set

from .._layout import SLURM_CONF
from .._rehearsal.settings import Settings
from .._steps import steps

_TITLE = re.compile(r"\[(\d+)\.(\w+)")
_LAUNCH = re.compile(
    rb"\[(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)[^\]]*\] (?:Launching batch (?:job |JobId=)|launch task .*?StepId=)(\d+)"
)


def traces(since: float) -> Dict[str, List[int]]:
    """Jobs that are `present` have a slurmstepd here, and those that are `running` have tasks too."""
    present, running = set(), set()
    for step in steps().values():
        match = _TITLE.search(step.title)
        if match:
            present.add(int(match.group(1)))
            if step.has_tasks and match.group(2) != "extern":
                running.add(int(match.group(1)))
    launched: Set[int] = set()
    log = Settings(SLURM_CONF, {}).get("SlurmdLogFile")
    for path in glob.glob(re.sub("%[hn]", "*", log) + "*") if log else []:
        with contextlib.suppress(OSError, EOFError):
            if os.path.getmtime(path) >= since:
                with gzip.open(path, "rb") if path.endswith(".gz") else open(path, "rb") as lines:
                    launched |= launches(lines, since)
    return {"present": sorted(present), "running": sorted(running), "launched": sorted(launched)}


def launches(lines: Iterable[bytes], since: float) -> Set[int]:
    start = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(since)).encode()
    return {int(match.group(2)) for match in map(_LAUNCH.match, lines) if match and match.group(1) >= start}
