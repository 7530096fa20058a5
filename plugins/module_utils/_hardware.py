"""What a compute node has to offer."""

import os
import re
import threading
from functools import lru_cache
from typing import Dict, List, Optional, Sequence

from ._commands import TIMED_OUT, Result, must, run
from ._layout import read_text

_CGROUPS = "/sys/fs/cgroup"
_SYSTEM_BUS = "/run/dbus/system_bus_socket"
_SLURMD_SECONDS = 45


def ask_driver(argv: Sequence[str], seconds: float) -> Result:
    """Run a command that calls a GPU driver. One that is stuck there outlives SIGKILL, so it is not waited for."""
    results: List[Result] = []
    thread = threading.Thread(target=lambda: results.append(run(argv, seconds)), daemon=True)
    thread.start()
    thread.join(seconds + 1)
    return results[0] if results else Result(TIMED_OUT, "", f"{argv[0]} did not finish in {seconds} s")


@lru_cache(maxsize=None)
def slurmd_view() -> str:
    """From 24.11 this lists the GPUs too."""
    return ask_driver(["slurmd", "-C"], _SLURMD_SECONDS).stdout


def discover() -> Dict[str, int]:
    """The node as slurmd sees it or, before slurmd is installed, as the kernel does."""
    pairs = dict(re.findall(r"(\w+)=(\d+)", slurmd_view()))
    if "RealMemory" not in pairs:
        return _from_kernel()
    found = {key: int(pairs[key]) for key in ("CPUs", "CoresPerSocket", "ThreadsPerCore", "RealMemory")}
    return dict(found, Sockets=int(pairs["Boards"]) * int(pairs["SocketsPerBoard"]))


def _from_kernel() -> Dict[str, int]:
    cpus = [line for line in must(["lscpu", "--parse=socket,core"]).splitlines() if not line.startswith("#")]
    cores, sockets = len(set(cpus)), len({line.split(",")[0] for line in cpus})
    return {
        "CPUs": len(cpus),
        "Sockets": sockets,
        "CoresPerSocket": cores // sockets,
        "ThreadsPerCore": len(cpus) // cores,
        "RealMemory": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20,
    }


def cgroups() -> Dict[str, Optional[str]]:
    """The cgroup version that slurmd would pick, and why it could not confine jobs with it."""
    controllers = read_text(_CGROUPS + "/cgroup.controllers")
    if controllers is None:
        lacking = [
            name for name in ("cpuset", "memory", "devices", "freezer") if not os.path.isdir(f"{_CGROUPS}/{name}")
        ]
        return {"version": "v1", "problem": f"{_CGROUPS} has no {', '.join(lacking)}" if lacking else None}
    lacking = [name for name in ("cpuset", "memory") if name not in controllers.split()]
    problem = None
    if not (read_text("/proc/1/cgroup") or "").startswith("0:"):
        problem = "cgroup v1 and v2 are both in use (hybrid mode), which slurmd refuses"
    elif lacking:
        problem = "cgroup v2 lacks the controllers " + ", ".join(lacking)
    elif not os.path.exists(_SYSTEM_BUS):
        problem = f"D-Bus is not running ({_SYSTEM_BUS}), which slurmd needs for cgroup v2"
    return {"version": "v2", "problem": problem}
