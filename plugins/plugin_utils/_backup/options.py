"""slurm_backup and slurm_restore."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import _input
from .._refusal import BadInput

STATE, DATABASE = "state", "database"


@dataclass(frozen=True)
class BackupOptions:
    folder: Path
    # How many archives to keep; 0 keeps all.
    keep: int
    scratch: str


@dataclass(frozen=True)
class RestoreOptions:
    # None stands for the newest in the backups' folder.
    archive: str | None
    only: str | None
    hold_all: bool


def read_backup(value: Any) -> BackupOptions:
    fields = _input.record(value, "slurm_backup", ["folder", "keep", "scratch"])
    folder = _input.text(
        fields.get("folder", "~/slurm-backups"),
        "slurm_backup.folder",
        r"[/~][^\x00-\x1f]*",
        "an absolute path on the control node, or one that starts with ~",
    )
    return BackupOptions(
        folder=Path(folder).expanduser(),
        keep=_input.number(fields.get("keep", 0), "slurm_backup.keep"),
        scratch=_input.text(
            fields.get("scratch", "/var/lib"),
            "slurm_backup.scratch",
            r"(/[\w.+@-]+)+/?",
            "an absolute path on the hosts, with no spaces",
        ),
    )


def read_restore(value: Any) -> RestoreOptions:
    if isinstance(value, str) and value:
        value = {"archive": value}
    fields = _input.record(value, "slurm_restore", ["archive", "only", "hold_all"])
    only = str(fields["only"]).strip().lower() if "only" in fields else None
    if only not in (None, STATE, DATABASE):
        raise BadInput(f"slurm_restore.only is {_input.shown(fields['only'])}; make it {STATE} or {DATABASE}.")
    return RestoreOptions(
        archive=_input.text(fields["archive"], "slurm_restore.archive", expected="a file's path")
        if "archive" in fields
        else None,
        only=only,
        hold_all=_input.boolean(fields.get("hold_all", False), "slurm_restore.hold_all"),
    )
