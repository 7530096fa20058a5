"""Parts hold secrets, so on the control node they lie among the archives, never in Ansible's temporary folder."""

import os
import re
import shutil
from pathlib import Path

from .._refusal import Refusal

_NAME = re.compile(r"\.partial-(\d+)")


def workplace(folder: Path, pid: int) -> Path:
    """The private folder of the run with this process. Those of runs that were killed are removed."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for path in folder.iterdir():
            if (match := _NAME.fullmatch(path.name)) and not _is_alive(int(match[1])):
                shutil.rmtree(path, ignore_errors=True)
        (own := folder / f".partial-{pid}").mkdir(0o700, exist_ok=True)
    except OSError as error:
        raise Refusal(f"slurm_backup.folder: cannot write in {folder} ({error.strerror}); name another.") from None
    return own


def remove_workplace(folder: Path, pid: int) -> None:
    shutil.rmtree(folder / f".partial-{pid}", ignore_errors=True)


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
