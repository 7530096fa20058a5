"""A host's own account of what this collection put there, and of what an interrupted run still owes."""

import os
from typing import Any, Dict, List, Optional

from . import _files
from ._layout import MANIFEST, ORIGINAL, PREVIOUS, WRITTEN, digest, load, store


class Manifest:
    def __init__(self) -> None:
        stored = load(MANIFEST)
        # Path -> digest of each file that we wrote, and may therefore remove.
        self.files: Dict[str, str] = stored.get("files", {})
        # Folders and logs: we see to their owner and mode, and never remove them.
        self.places: List[str] = stored.get("places", [])
        # The digest of the repository's settings, and the paths of the files that we made of them.
        self.repository: Dict[str, Any] = stored.get("repository", {})
        # The services that have run here under our care.
        self.services: List[str] = stored.get("services", [])
        # Service -> the actions that it needs and has not had yet.
        self.pending: Dict[str, List[str]] = stored.get("pending", {})
        # Partition -> the state to put back once slurmctld has taken a change.
        self.partitions: Dict[str, str] = stored.get("partitions", {})
        # The latest change, and what it found: path -> old file (None if new), service -> whether it ran.
        self.undo: Dict[str, Any] = stored.get("undo", {})

    def save(self) -> None:
        store(MANIFEST, vars(self))

    def begin(self, change: str) -> None:
        """Start the undo record of a change, or go on with it if a run was interrupted."""
        if self.undo.get("change") != change:
            self.undo = {"change": change, "files": {}, "services": {}, "managed": list(self.services)}

    def keep_previous(self, path: str, new_content: Optional[bytes]) -> None:
        """Keep what a rollback is to put back: our last version, rather than a hand edit that nothing has checked."""
        if path in self.undo["files"]:
            return
        content, source = _files.read(path), path
        if path not in self.files and content is not None and not os.path.exists(ORIGINAL + path):
            _files.write(ORIGINAL + path, content, "root", "0600")
        if path in self.files and content != new_content and os.path.exists(WRITTEN + path):
            content, source = _files.read(WRITTEN + path), WRITTEN + path
        found = _files.describe(source)
        if content is None or found is None:
            self.undo["files"][path] = None
            return
        _files.write(PREVIOUS + path, content, "root", "0600")
        self.undo["files"][path] = {"owner": found["owner"], "mode": found["mode"], "ours": path in self.files}

    def forget_previous(self, path: str) -> None:
        """Keep no key that the cluster has given up, for a rollback or otherwise."""
        self.undo.get("files", {}).pop(path, None)
        for folder in (PREVIOUS, ORIGINAL):
            _files.remove(folder + path)

    def note(self, path: str, content: Optional[bytes]) -> None:
        if content is None:
            self.files.pop(path, None)
        else:
            self.files[path] = digest(content)
