"""The jobs that pam_slurm_adopt cannot see: those that started before PrologFlags=Contain, and have no extern step."""

import re
import time
from typing import List, Set

from .._commands import must
from .._layout import read_text

_EXTERN_SOCKET = re.compile(r"_(\d+)\.4294967292$", re.MULTILINE)
# A job that has only just started may not have its step yet.
_SETTLE_SECONDS = 2


def unadoptable(node: str) -> List[int]:
    lacking = _without_step(node)
    if lacking:
        time.sleep(_SETTLE_SECONDS)
        lacking &= _without_step(node)
    return sorted(lacking)


def _without_step(node: str) -> Set[int]:
    listing = must(["squeue", "--all", "--noheader", "--states=RUNNING,SUSPENDED", "--format=%A", "--nodelist=" + node])
    return set(map(int, listing.split())) - set(map(int, _EXTERN_SOCKET.findall(read_text("/proc/net/unix") or "")))
