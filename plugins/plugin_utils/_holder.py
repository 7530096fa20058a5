"""Who holds the controller's lock, and whether that run is still alive."""

import contextlib
import os
import socket
import time
from typing import Any

from ._refusal import Verdict
from ._surveys import Surveys


def this_run(pid: int) -> dict[str, Any]:
    return {
        "user": os.environ.get("SUDO_USER") or os.environ.get("USER") or f"UID {os.getuid()}",
        "machine": socket.gethostname(),
        "processes": _process_space(),
        "pid": pid,
        "since": time.strftime("%Y-%m-%d %H:%M:%S %Z"),
        "id": os.urandom(4).hex(),
    }


def check_locks(surveys: Surveys, me: dict[str, Any], verdict: Verdict) -> None:
    for host, lock in surveys.locks.items():
        check_lock(lock, surveys.of[host]["time"], me, verdict)


def check_lock(lock: dict[str, Any], controller_time: float, me: dict[str, Any], verdict: Verdict) -> None:
    holder = lock.get("holder")
    if holder and holder != me and controller_time < lock["expires"] and not _has_ended(holder, me):
        verdict.harm(
            ["lock:" + holder["id"]],
            f"Another run is changing this cluster: {holder['user']} on {holder['machine']} (process {holder['pid']}) "
            f"since {holder['since']}. Wait for it. If it is dead, its lock expires in "
            f"{(lock['expires'] - controller_time) / 60:.0f} min, or can be taken over now.",
        )


def _has_ended(holder: dict[str, Any], me: dict[str, Any]) -> bool:
    if (holder["machine"], holder["processes"]) != (me["machine"], me["processes"]):
        return False
    try:
        os.kill(holder["pid"], 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _process_space() -> str:
    """Two containers may share a hostname and still not see each other's processes."""
    with contextlib.suppress(OSError):
        return os.readlink("/proc/self/ns/pid")
    return ""
