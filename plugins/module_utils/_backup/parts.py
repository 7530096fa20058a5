"""The parts of an archive, and the folder on a host through which they travel."""

import hashlib
import os
import shutil
from typing import IO, Any, Dict

from .._commands import HostError

STATE, CONTROLLER_FILES = "state.tar.gz", "controller.tar.gz"
DUMP, DATABASE_FILES = "database.sql.gz", "database.tar.gz"
PARTS = (STATE, CONTROLLER_FILES, DUMP, DATABASE_FILES)
CHUNK = 1 << 20
# Left free, since slurmctld or MariaDB may be writing to the same file system.
_RESERVE_BYTES = 256 << 20


def transfer_folder(scratch: str) -> str:
    return os.path.join(scratch, "hpcops-slurm-transfer")


def create(scratch: str, name: str, login_uid: int) -> IO[bytes]:
    """An empty file that only root and the SSH account can open: Ansible copies files without `become`."""
    folder = transfer_folder(scratch)
    if not os.path.lexists(folder):
        os.mkdir(folder)
    if os.path.islink(folder) or os.stat(folder).st_uid != 0:
        raise HostError(f"{folder} is not a folder of root's. Remove it, or choose another slurm_backup.scratch.")
    os.chmod(folder, 0o711)
    descriptor = os.open(os.path.join(folder, name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    os.fchown(descriptor, login_uid, -1)
    return os.fdopen(descriptor, "wb")


def clear(scratch: str) -> None:
    shutil.rmtree(transfer_folder(scratch), ignore_errors=True)


def need_room(file: IO[bytes], size: int) -> None:
    space = os.fstatvfs(file.fileno())
    if space.f_bavail * space.f_frsize < size + _RESERVE_BYTES:
        raise HostError(
            f"the file system would be left with less than {_RESERVE_BYTES >> 20} MiB. "
            "Free some space, or name a larger file system in slurm_backup.scratch."
        )


class Careful:
    """Writes to a file, and stops before the file system is full."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._unchecked = file, CHUNK
        self.flush = file.flush

    def write(self, data: bytes) -> int:
        self._unchecked += len(data)
        if self._unchecked >= CHUNK:
            need_room(self._file, len(data))
            self._unchecked = 0
        return self._file.write(data)


def measure(source: IO[bytes]) -> Dict[str, Any]:
    checksum, size = hashlib.sha256(), 0
    for chunk in iter(lambda: source.read(CHUNK), b""):
        checksum.update(chunk)
        size += len(chunk)
    return {"sha256": checksum.hexdigest(), "size": size}


def measure_file(path: str) -> Dict[str, Any]:
    with open(path, "rb") as source:
        return measure(source)
