"""The slurmstepd processes of this host, which outlive slurmd and slurmctld."""

import contextlib
import os
import re
from typing import Dict, NamedTuple

from ._layout import read_text

_STATUS = re.compile(r"\AName:\t([^\n]*).*^PPid:\t(\d+).*^Uid:\t(\d+)", re.M | re.S)


class Step(NamedTuple):
    # Such as "slurmstepd: [12.batch]".
    title: str
    # One whose tasks have ended stays until slurmctld has heard of it.
    has_tasks: bool


def steps() -> Dict[int, Step]:
    titles, parents = {}, set()
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            status = _STATUS.search(read_text(f"/proc/{pid}/status") or "")
            if status:
                parents.add(int(status.group(2)))
                if status.group(1, 3) == ("slurmstepd", "0"):
                    titles[int(pid)] = read_text(f"/proc/{pid}/cmdline") or ""
    return {pid: Step(title, pid in parents) for pid, title in titles.items()}
