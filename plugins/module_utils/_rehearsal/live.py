"""Ask the live controller, even when the slurm.conf on the host no longer parses."""

import os
import re
import tempfile
from typing import Dict, Optional, Sequence

from .._commands import Result, run
from .._grammar import render
from . import jobs
from .settings import Settings

# Above the highest job id, that of a federation included.
_IMPOSSIBLE_JOB = str(0xFFFFFFFF)
_ADDRESS_KEYS = ("SlurmctldHost", "SlurmctldAddr", "ControlMachine", "ControlAddr", "BackupController", "BackupAddr")
_CLIENT_KEYS = (
    "ClusterName",
    "SlurmctldPort",
    "SlurmUser",
    "AuthType",
    "AuthInfo",
    "PluginDir",
    "CommunicationParameters",
)


def client_config(settings: Settings, *, host: str = "", timeout: int) -> str:
    """No more of the config than a command needs to reach the controller, or the one at `host`."""
    pairs = [(key, value) for key in _ADDRESS_KEYS for value in settings.values(key)]
    pairs = [("SlurmctldHost", host)] if host else pairs
    pairs += [(key, settings.get(key)) for key in _CLIENT_KEYS if settings.get(key)]
    return "".join(render([pair]) + "\n" for pair in [*pairs, ("MessageTimeout", str(timeout))])


class LiveController:
    def __init__(self, config: str, new: Settings) -> None:
        on_host = Settings(config, {})
        self._settings = on_host if any(map(on_host.get, _ADDRESS_KEYS)) else new
        # Slurm's own default is the last resort.
        self.state_folder = on_host.get("StateSaveLocation") or (
            "/var/spool" if on_host.lines and not on_host.problem else new.get("StateSaveLocation", "/var/spool")
        )
        self.answers = (on_host.exists or os.path.exists(self.state_folder + "/job_state")) and (
            " is UP" in self._ask(["scontrol", "ping"], 2).stdout
        )
        if self.answers:
            # The file may have been edited since the daemon read it.
            found = re.search(r"^StateSaveLocation += (.+)$", self._ask(["scontrol", "show", "config"]).stdout, re.M)
            self.state_folder = found.group(1) if found else self.state_folder

    def queue(self) -> Optional[Dict[int, jobs.Job]]:
        if not self.answers:
            return None
        result = self._ask(jobs.SQUEUE)
        return jobs.parse_queue(result.stdout) if result.rc == 0 else None

    def ask_for_save(self) -> None:
        """Have the queue saved, which a start by the backfill scheduler leaves for up to five minutes.

        No command does only that, but slurmctld saves after every requeue request, even one that it refuses.
        """
        self._ask(["scontrol", "requeue", _IMPOSSIBLE_JOB])

    def _ask(self, argv: Sequence[str], timeout: int = 20) -> Result:
        # A file with no name cannot be left behind.
        with tempfile.TemporaryFile(dir="/run") as file:
            file.write(os.fsencode(client_config(self._settings, timeout=timeout)))
            file.flush()
            environment = {"SLURM_CONF": f"/proc/{os.getpid()}/fd/{file.fileno()}", **jobs.SQUEUE_ENVIRONMENT}
            return run(argv, timeout + 10, environment)
