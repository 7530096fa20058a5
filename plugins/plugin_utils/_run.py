"""What one run's steps tell each other.

Facts and registered results slow every later task, so this lives in files in Ansible's local temporary folder.
That folder outlasts a killed run, so no secret may come here.
"""

import os
import pickle
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

STARTED, DONE, FAILED, UNREACHABLE = "started", "done", "failed", "unreachable"
# These grow with the cluster, and no reader changes them. Ansible's main process reads them for the hosts of each
# play, and each host's task inherits what it has kept.
_LARGE = frozenset({"settings", "surveys", "cluster", "plan"})
_kept: dict[str, tuple[object, Any]] = {}


@dataclass(frozen=True)
class Outcome:
    status: str
    message: str = "the task ended unexpectedly; see its output above"
    results: list[dict[str, Any]] = field(default_factory=list)


class Run:
    def __init__(self, temporary_folder: str) -> None:
        self._folder = Path(temporary_folder) / "hpcops-slurm"

    def reset(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def put(self, name: str, value: Any, host: str | None = None) -> None:
        path = self._path(name, host)
        path.parent.mkdir(parents=True, exist_ok=True)
        # A new file each time, so that a reader can tell it from the one that it has kept.
        fresh = self._folder / f"{os.getpid()}.new"
        fresh.write_bytes(pickle.dumps(value))
        fresh.rename(path)

    def get(self, name: str, host: str | None = None, default: Any = None) -> Any:
        path = self._path(name, host)
        try:
            if name not in _LARGE:
                return pickle.loads(path.read_bytes())
            status = path.stat()
            version = (path, status.st_ino, status.st_mtime_ns, status.st_size)
            if name not in _kept or _kept[name][0] != version:
                _kept[name] = version, pickle.loads(path.read_bytes())
            return _kept[name][1]
        except FileNotFoundError:
            return default

    def note(self, stage: str, host: str, outcome: Outcome) -> None:
        self.put("outcomes/" + stage, outcome, host)

    def hosts_of(self, stage: str) -> list[str]:
        """The hosts that have begun a stage."""
        folder = self._folder / "outcomes" / stage
        return sorted(map(unquote, os.listdir(folder))) if folder.exists() else []

    def outcomes(self, stage: str) -> dict[str, Outcome]:
        return {host: self.get("outcomes/" + stage, host) for host in self.hosts_of(stage)}

    def _path(self, name: str, host: str | None) -> Path:
        return self._folder / name / quote(host, safe="") if host else self._folder / f"{name}.pickle"
