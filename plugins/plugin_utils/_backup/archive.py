"""The archive: a plain tar of SHA256SUMS, manifest.json and the compressed parts."""

import io
import json
import os
import re
import shutil
import tarfile
import time
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

from ...module_utils._backup import bundles, job_ids, parts
from ...module_utils._commands import HostError
from .._refusal import Refusal

FORMAT = 1
_SUMS, _MANIFEST = "SHA256SUMS", "manifest.json"
_MOST_MANIFEST_BYTES = 64 << 20


@dataclass(frozen=True)
class Contents:
    cluster: str
    # By the controller's clock.
    created: float
    # The controller's package version.
    slurm: str
    next_job_id: int
    max_job_count: int
    max_job_id: int
    # The IDs of the running jobs, waiting jobs and waiting arrays; None if slurmctld was down.
    queue: dict[str, list[int]] | None
    # Name -> its sha256 and size.
    parts: dict[str, dict[str, Any]]

    @property
    def identity(self) -> str:
        return f"{self.created:.0f}-{self.parts[parts.STATE]['sha256'][:8]}"

    @property
    def file_name(self) -> str:
        return f"{_safe(self.cluster)}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime(self.created))}.tar"

    def describe(self) -> str:
        jobs = "its queue"
        if self.queue is not None:
            jobs = f"{len(self.queue['running'])} running and {len(self.queue['waiting'])} waiting jobs"
        when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(self.created))
        database = ", the accounting database" if parts.DUMP in self.parts else ""
        return f"{self.cluster} at {when}, on Slurm {self.slurm}, with {jobs}{database}, keys and config"


def archives_in(folder: Path, cluster: str) -> list[Path]:
    """Oldest first."""
    pattern = re.compile(re.escape(_safe(cluster)) + r"-\d{8}T\d{6}Z\.tar")
    return sorted(path for path in folder.glob("*.tar") if pattern.fullmatch(path.name))


def write(path: Path, contents: Contents, folder: Path) -> None:
    """Pack the parts that lie in `folder`. The archive gets its name only when it is whole and on the disk."""
    manifest = json.dumps(asdict(contents) | {"format": FORMAT}).encode()
    partial = folder / "archive"
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as sink:
        with tarfile.open(fileobj=sink, mode="w") as tar:
            for name, content in ((_SUMS, _sums(manifest, contents)), (_MANIFEST, manifest)):
                tar.addfile(_member(name, len(content), contents), io.BytesIO(content))
            for name in contents.parts:
                with (folder / name).open("rb") as source:
                    tar.addfile(_member(name, (folder / name).stat().st_size, contents), source)
                (folder / name).unlink()
        sink.flush()
        os.fsync(sink.fileno())
    verify(partial)
    partial.replace(path)


def verify(path: Path) -> Contents:
    """Read every byte, and refuse all that a backup does not write."""
    try:
        with tarfile.open(path, "r:") as tar:
            return _verified(tar, path)
    except (tarfile.TarError, zlib.error, EOFError, HostError, ValueError, TypeError, KeyError) as error:
        raise Refusal(f"{path} is damaged, or is no backup of this collection's: {error}. Use another.") from None
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror or error}.") from None


def extract(path: Path, name: str, target: Path) -> None:
    with tarfile.open(path, "r:") as tar, target.open("wb") as sink:
        shutil.copyfileobj(_open(tar, name), sink, parts.CHUNK)


def _verified(tar: tarfile.TarFile, path: Path) -> Contents:
    manifest = _open(tar, _MANIFEST).read(_MOST_MANIFEST_BYTES)
    stored = dict(json.loads(manifest))
    if (found := stored.pop("format")) != FORMAT:
        raise Refusal(f"{path} has format {found}, not {FORMAT}. Use a newer hpcops.slurm.")
    contents = Contents(**stored)
    if _open(tar, _SUMS).read(_MOST_MANIFEST_BYTES) != _sums(manifest, contents):
        raise ValueError(f"{_MANIFEST} does not match {_SUMS}")
    if set(contents.parts) not in ({parts.STATE, parts.CONTROLLER_FILES}, set(parts.PARTS)):
        raise ValueError(f"its parts are {', '.join(contents.parts)}")
    if sorted(tar.getnames()) != sorted([_SUMS, _MANIFEST, *contents.parts]):
        raise ValueError(f"it holds {', '.join(tar.getnames()[:10])}, which is not what {_MANIFEST} lists")
    for name, measure in contents.parts.items():
        if parts.measure(_open(tar, name)) != measure:
            raise ValueError(f"{name} does not match its checksum")
        if name != parts.DUMP:
            heads = {member.name: file.read(job_ids.HEADER_BYTES) for member, file in bundles.members(_open(tar, name))}
            if name == parts.STATE:
                job_ids.next_id(heads.get("job_state", b""))
    return contents


def _sums(manifest: bytes, contents: Contents) -> bytes:
    """As sha256sum writes them."""
    measures = {_MANIFEST: parts.measure(io.BytesIO(manifest))} | contents.parts
    return "".join(f"{measure['sha256']}  {name}\n" for name, measure in measures.items()).encode()


def _open(tar: tarfile.TarFile, name: str) -> IO[bytes]:
    if name not in tar.getnames() or not tar.getmember(name).isreg() or not (file := tar.extractfile(name)):
        raise ValueError(f"it lacks {name}")
    return file


def _member(name: str, size: int, contents: Contents) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = size, 0o600, int(contents.created)
    return member


def _safe(cluster: str) -> str:
    return re.sub(r"[^\w.-]", "_", cluster)
