"""A program running in the fence, and its log."""

import os
import pwd
import re
import subprocess
import tempfile
import time
from typing import Callable, List, Mapping, Optional, Sequence, Union

from .._commands import HostError
from . import view

_POLL_SECONDS = 0.004
_MAX_LINES = 12
# A daemon that says one of these waits up to a minute for a missing file, and then gives up.
_DOOMED = re.compile(r"cannot stat file .* retrying|Waiting for gres.conf file")
_DOOM_IS_EARLY = 1 << 16
_COMPLAINT = re.compile(r"\b(error|fatal): ")
_PREFIX = re.compile(r"^(\[[^\]]*\] )?(slurm\w+: )?")
# Complaints that a sound config draws too, in the fence or anywhere.
_NOISE = re.compile(
    r"Could not open .* (state )?file|No .* to recover|NOTE: Trying backup state|chdir\(|High latency"
    r"|You can not have AccountingStorageEnforce|gathered, but not stored|Network is unreachable|more than once"
    r"|MPI: Cannot create context|mpi/pmix.*(can not load|Couldn't load|init\(\) callback)|can not load PMIx"
)

# A daemon is given only a UID, and finds its groups by itself.
Identity = Union[int, pwd.struct_passwd]


class Process:
    """The end of the fence stops it, if nothing has before."""

    def __init__(self, argv: Sequence[str], environment: Mapping[str, str], user: Identity = 0) -> None:
        self.name = os.path.basename(argv[0])
        descriptor, self._log = tempfile.mkstemp(dir=view.SCRATCH)
        with open(descriptor, "ab") as log:
            self._process = subprocess.Popen(
                list(argv),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=dict(environment),
                start_new_session=True,
                preexec_fn=(lambda: _become(user)) if user else None,
            )
        self._heard = 0

    @property
    def exit_code(self) -> Optional[int]:
        return self._process.poll()

    @property
    def log(self) -> str:
        return self._read(-1)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def news(self) -> str:
        """What it has logged since the last call."""
        with open(self._log, "rb") as file:
            file.seek(self._heard)
            content = file.read()
        self._heard += len(content)
        return content.decode("utf-8", "replace")

    def lives_until(self, condition: Callable[[], bool], deadline: float) -> bool:
        """Wait for the condition. False means that the program ended first, or is bound to."""
        while self.exit_code is None and not _DOOMED.search(self._read(_DOOM_IS_EARLY)):
            if condition():
                return True
            if time.monotonic() > deadline:
                raise HostError(
                    f"the rehearsed {self.name} was not ready in time. Its last words:\n{self.last_words()}"
                )
            time.sleep(_POLL_SECONDS)
        return False

    def last_words(self) -> str:
        return "\n".join(complaints(self.log)) or f"{self.name} said nothing; exit code {self.exit_code}"

    def _read(self, size: int) -> str:
        with open(self._log, encoding="utf-8", errors="replace") as file:
            return file.read(size)


def _become(user: Identity) -> None:
    if not isinstance(user, int):
        os.initgroups(user.pw_name, user.pw_gid)
        os.setgid(user.pw_gid)
    os.setuid(user if isinstance(user, int) else user.pw_uid)


def log_lines(log: str) -> List[str]:
    return [_PREFIX.sub("", line).strip() for line in log.splitlines() if line.strip()]


def complaints(log: str) -> List[str]:
    """The lines that say why a daemon stopped."""
    lines = log_lines(log)
    fatal = next((index for index, line in enumerate(lines) if line.startswith("fatal: ")), len(lines))
    errors = [line for line in lines[:fatal] if _COMPLAINT.search(line) and not _NOISE.search(line)]
    # A fatal message may go on for several lines.
    chosen = list(dict.fromkeys(errors))[-_MAX_LINES:] + lines[fatal : fatal + 4]
    return chosen or lines[-3:]
