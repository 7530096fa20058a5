"""Look at files, and change them so that a reader sees the old version or the new."""

import contextlib
import ctypes
import errno
import os
import pwd
import stat
import tempfile
import time
from typing import Any, Dict, Iterator, Optional

from ._layout import digest

_SELINUX_LABEL = "security.selinux"
_PR_SET_DUMPABLE = 4


def describe(path: str) -> Optional[Dict[str, Any]]:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    owner = str(status.st_uid)
    with contextlib.suppress(KeyError):
        owner = pwd.getpwuid(status.st_uid).pw_name
    return {"owner": owner, "mode": format(stat.S_IMODE(status.st_mode), "04o"), "modified": status.st_mtime}


def read(path: str) -> Optional[bytes]:
    try:
        with open(path, "rb") as source:
            return source.read()
    except FileNotFoundError:
        return None


def digest_of(path: str) -> Optional[str]:
    content = read(path)
    return None if content is None else digest(content)


def write(path: str, content: bytes, owner: str, mode: str) -> None:
    """Replace a file, or the file that a link points to."""
    path = os.path.realpath(path)
    folder = os.path.dirname(path)
    make_folder(folder)
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".hpcops-slurm-", delete=False) as sink:
        try:
            sink.write(content)
            sink.flush()
            os.fsync(sink.fileno())
            set_access(sink.name, owner, mode)
            if os.path.exists(path):
                _succeed(path, sink.name)
            os.rename(sink.name, path)
        except BaseException:
            os.unlink(sink.name)
            raise


def remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def make_folder(path: str) -> None:
    """Make a folder and its parents, open to all whatever root's umask is."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        os.mkdir(path)
        os.chmod(path, 0o755)


def set_access(path: str, owner: str, mode: str) -> None:
    uid, gid = (int(owner), -1) if owner.isdigit() else pwd.getpwnam(owner)[2:4]
    # A file server may refuse root even what changes nothing.
    status = os.stat(path)
    if status.st_uid != uid or (gid not in (-1, status.st_gid) and not stat.S_ISDIR(status.st_mode)):
        os.chown(path, uid, gid)
    if stat.S_IMODE(status.st_mode) != int(mode, 8):
        os.chmod(path, int(mode, 8))


@contextlib.contextmanager
def as_owner_of(folder: str) -> Iterator[None]:
    """A file server may treat root as nobody."""
    before = os.geteuid()
    os.seteuid(os.stat(folder).st_uid if before == 0 else before)
    try:
        yield
    finally:
        os.seteuid(before)
        # The kernel has hidden this process's open files from its own children.
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 1)


def _succeed(old: str, new: str) -> None:
    # Slurm reloads a Lua script only if its time, in whole seconds, has grown.
    modified = max(time.time(), int(os.stat(old).st_mtime) + 1)
    os.utime(new, (modified, modified))
    try:
        os.setxattr(new, _SELINUX_LABEL, os.getxattr(old, _SELINUX_LABEL))
    except OSError as error:
        if error.errno not in (errno.ENODATA, errno.ENOTSUP):
            raise
