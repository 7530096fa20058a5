"""The system calls of the fence, which Python 3.6 does not wrap."""

import ctypes
import os
from typing import Optional

MS_RDONLY = 1
MS_REMOUNT = 1 << 5
MS_BIND = 1 << 12
MS_REC = 1 << 14
MS_PRIVATE = 1 << 18
MOUNT_OPTIONS = {"nosuid": 2, "nodev": 4, "noexec": 8}

_PR_CAPBSET_DROP = 24
# Mounts, host name, IPC, processes and network.
_NAMESPACES = 0x00020000 | 0x04000000 | 0x08000000 | 0x20000000 | 0x40000000
# CHOWN, DAC_OVERRIDE, DAC_READ_SEARCH, FOWNER, KILL, SETGID, SETUID, NET_BIND_SERVICE and SYS_RESOURCE.
_KEPT_CAPABILITIES = {0, 1, 2, 3, 5, 6, 7, 10, 24}

_libc = ctypes.CDLL(None, use_errno=True)


def unshare() -> None:
    """Move to new namespaces. The next child is the first process of the new process namespace."""
    _check(_libc.unshare(_NAMESPACES), "unshare")


def mount(source: str, target: str, flags: int = 0, kind: Optional[bytes] = None) -> None:
    _check(_libc.mount(os.fsencode(source), os.fsencode(target), kind, ctypes.c_ulong(flags), None), f"mount {target}")


def limit_capabilities() -> None:
    """Keep programs started from now on from mounting, loading modules, rebooting or setting the clock."""
    with open("/proc/sys/kernel/cap_last_cap") as file:
        last = int(file.read())
    for capability in set(range(last + 1)) - _KEPT_CAPABILITIES:
        _check(_libc.prctl(_PR_CAPBSET_DROP, ctypes.c_ulong(capability), 0, 0, 0), "prctl")


def _check(result: int, call: str) -> None:
    if result != 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{call}: {os.strerror(number)}")
