"""The files as the fenced daemon sees them: the host's, read-only, with changes held in memory."""

import errno
import os
import re
import stat
import tempfile
from typing import List, Tuple

from . import kernel

SCRATCH = "/run/slurm-rehearsal"
_EMPTIED = ("/tmp", "/var/tmp", "/var/log", "/dev/shm")
# The mount is hidden under another, or root cannot reach it.
_OUT_OF_REACH = (errno.ENOENT, errno.ENOTDIR, errno.EINVAL, errno.EACCES, errno.ESTALE, errno.ENOTCONN)


def bound_sockets() -> List[str]:
    """The paths of the host's Unix sockets. The kernel lists them only in the host's network namespace."""
    rows = (row.split(None, 7) for row in read("/proc/net/unix").split("\n"))
    return sorted({row[7] for row in rows if len(row) == 8 and row[7].startswith("/")})


def mounts(mountinfo: str) -> List[Tuple[str, int]]:
    """Each mount point, with the flags that a remount must repeat."""
    found = []
    for fields in (row.split(" ") for row in mountinfo.split("\n") if row):
        path = re.sub(r"\\([0-7]{3})", lambda match: chr(int(match.group(1), 8)), fields[4])
        found.append((path, sum(kernel.MOUNT_OPTIONS.get(option, 0) for option in fields[5].split(","))))
    return found


def seal(sockets: List[str], config_folder: str) -> None:
    """Cut this mount namespace off from the host. Only to be called in the fence."""
    kernel.mount("none", "/", kernel.MS_REC | kernel.MS_PRIVATE)
    for path, flags in mounts(read("/proc/self/mountinfo")):
        try:
            kernel.mount("none", path, kernel.MS_REMOUNT | kernel.MS_BIND | kernel.MS_RDONLY | flags)
        except OSError as error:
            if path == "/" or error.errno not in _OUT_OF_REACH:
                raise
    kernel.mount("proc", "/proc", kernel.MS_RDONLY, b"proc")
    kept = os.open(config_folder, os.O_RDONLY) if os.path.isdir(config_folder) else None
    os.umask(0o022)
    kernel.mount("tmpfs", "/run", kind=b"tmpfs")
    os.chmod("/run", 0o755)
    os.mkdir(SCRATCH)
    for folder in filter(os.path.isdir, _EMPTIED):
        kernel.mount(_new_folder(0o1777), folder, kernel.MS_BIND)
    if kept is not None and not os.path.isdir(config_folder):
        make_folder(config_folder)
        kernel.mount(f"/proc/self/fd/{kept}", config_folder, kernel.MS_BIND | kernel.MS_REC)
    # A read-only mount does not stop a connection to a socket on it.
    for path in filter(_is_socket, sockets):
        kernel.mount(os.devnull, path, kernel.MS_BIND)
    os.chdir("/")


def read(path: str) -> str:
    with open(path, "rb") as file:
        return file.read().decode("utf-8", "surrogateescape")


def put(path: str, content: bytes, mode: int = 0o644, owner: int = 0) -> None:
    """Make the file appear with this content, whether or not the host has it."""
    path = os.path.realpath(path)
    if os.path.exists(path):
        descriptor, source = tempfile.mkstemp(dir=SCRATCH)
        kernel.mount(source, path, kernel.MS_BIND)
    else:
        make_folder(os.path.dirname(path))
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL)
    with open(descriptor, "wb") as file:
        os.fchmod(descriptor, mode)
        os.fchown(descriptor, owner, -1)
        file.write(content)


def remove(path: str) -> None:
    """Make a file of the host disappear."""
    if os.path.lexists(path):
        _shadow(os.path.realpath(os.path.dirname(path)), without=os.path.basename(path))


def make_folder(path: str, owner: int = 0) -> None:
    """Make the folder exist and take new entries. What the host has in it stays, read-only."""
    path = existing = os.path.realpath(path)
    while not os.path.exists(existing):
        existing = os.path.dirname(existing)
    if os.stat(existing).st_dev != os.stat(SCRATCH).st_dev:
        _shadow(existing)
    if path != existing:
        os.makedirs(path)
        os.chown(path, owner, -1)


def _shadow(folder: str, without: str = "") -> None:
    """Cover a host folder with one in memory, into which each of its entries is bound."""
    status = os.stat(folder)
    shadow = _new_folder(stat.S_IMODE(status.st_mode))
    os.chown(shadow, status.st_uid, status.st_gid)
    for entry in os.scandir(folder):
        if entry.name == without:
            continue
        copy = os.path.join(shadow, entry.name)
        if entry.is_symlink():
            os.symlink(os.readlink(entry.path), copy)
            continue
        if entry.is_dir():
            os.mkdir(copy)
        else:
            os.mknod(copy)
        kernel.mount(entry.path, copy, kernel.MS_BIND | kernel.MS_REC)
    if folder == "/":
        os.chroot(shadow)  # A mount on / would go unseen.
        os.chdir("/")
    else:
        kernel.mount(shadow, folder, kernel.MS_BIND | kernel.MS_REC)


def _new_folder(mode: int) -> str:
    folder = tempfile.mkdtemp(dir=SCRATCH)
    os.chmod(folder, mode)
    return folder


def _is_socket(path: str) -> bool:
    try:
        return stat.S_ISSOCK(os.stat(path).st_mode)
    except OSError:
        return False
