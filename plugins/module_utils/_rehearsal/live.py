"""Ask the live controller, even when the slurm.conf on the host no longer parses."""

import os
import re
from typing import Dict, Optional, Sequence

from .._client import ADDRESS_KEYS, UnnamedFile, client_config
from .._commands import Result, run
from . import jobs
from .settings import Settings

# Above the highest job id, that of a federation included.
_IMPOSSIBLE_JOB = str(0xFFFFFFFF)


class LiveController:
    def __init__(self, config: str, new: Settings) -> None:
        on_host = Settings(config, {})
        self._settings = on_host if any(map(on_host.get, ADDRESS_KEYS)) else new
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
        config = UnnamedFile(client_config(self._settings.values, timeout=timeout))
        return run(argv, timeout + 10, {"SLURM_CONF": config.path, **jobs.SQUEUE_ENVIRONMENT})
