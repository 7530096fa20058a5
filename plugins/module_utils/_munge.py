"""Prove that hosts share one working munge key."""

import os
import stat
from typing import Optional

from ._commands import must, run
from ._layout import MUNGE_KEY

_GUARDED_FOLDERS = (os.path.dirname(MUNGE_KEY), "/var/log/munge", "/var/lib/munge", "/run/munge")
# These come after the key has been proven: success, expired, rewound, replayed.
_KEY_MATCHES = (0, 15, 16, 17)


def credential() -> str:
    """A credential that may be shown: it is nobody's, and has no payload."""
    return must(["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "munge", "--no-input"]).strip()


def rejection(encoded: str) -> Optional[str]:
    result = run(["unmunge", "--no-output"], stdin=encoded)
    return None if result.rc in _KEY_MATCHES else result.output or f"unmunge exits with {result.rc}"


def insecure_folder() -> Optional[str]:
    """The first folder above munge's own for whose sake munged would refuse to start."""
    for folder in _GUARDED_FOLDERS:
        while folder != "/":
            folder = os.path.dirname(folder)
            status = os.stat(folder)
            if status.st_uid != 0:
                return f"{folder} belongs to UID {status.st_uid}; run: chown root {folder}"
            # munged lets a group write above its log, as Ubuntu's /var/log needs.
            others = stat.S_IWOTH if folder == "/var/log" else stat.S_IWOTH | stat.S_IWGRP
            if status.st_mode & others and not status.st_mode & stat.S_ISVTX:
                return f"{folder} has mode {stat.S_IMODE(status.st_mode):04o}; run: chmod go-w {folder}"
    return None
