"""Compressed tar streams of plain files. Nothing else is written to one, or taken from one."""

import contextlib
import gzip
import os
import pwd
import tarfile
from typing import IO, Any, Iterator, Tuple, cast

from .._commands import HostError
from .parts import CHUNK

# The dump may be many gigabytes, so speed counts for more than size.
_LEVEL = 3


def compressing(sink: Any) -> gzip.GzipFile:
    return gzip.GzipFile(filename="", fileobj=sink, mode="wb", compresslevel=_LEVEL)


@contextlib.contextmanager
def writing(sink: Any) -> Iterator[tarfile.TarFile]:
    with compressing(sink) as stream, tarfile.open(fileobj=stream, mode="w|", bufsize=CHUNK) as bundle:
        yield bundle


def add(bundle: tarfile.TarFile, name: str, file: IO[bytes]) -> None:
    status, member = os.fstat(file.fileno()), tarfile.TarInfo(name)
    member.size, member.mtime, member.mode = status.st_size, int(status.st_mtime), status.st_mode & 0o777
    member.uid, member.gid = status.st_uid, status.st_gid
    with contextlib.suppress(KeyError):
        member.uname = pwd.getpwuid(status.st_uid).pw_name
    bundle.addfile(member, file)


def members(source: IO[bytes]) -> Iterator[Tuple[tarfile.TarInfo, IO[bytes]]]:
    """Each file, with its content. One that could land outside the folder it is unpacked in is an error."""
    with tarfile.open(fileobj=source, mode="r|gz") as bundle:
        for member in bundle:
            if not member.isreg() or {"", ".", ".."} & set(member.name.split("/")):
                raise HostError(f"{member.name!r} is not a plain file with a plain relative path")
            yield member, cast(IO[bytes], bundle.extractfile(member))
