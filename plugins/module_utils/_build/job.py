"""A build runs detached from SSH. Its lock says that it is alive, and a status file says how far it has got."""

import fcntl
import json
import os
import time
import traceback
from typing import IO, Any, Callable, Dict, Optional

from .._commands import HostError
from .logs import last_line
from .repository import write_json


class Job:
    def __init__(self, directory: str, key: str) -> None:
        self.directory = directory
        self.key = key
        self._stem = os.path.join(directory, "jobs", key)
        self.log = ""

    def is_running(self) -> bool:
        if not os.path.exists(self._stem + ".lock"):
            return False
        with open(self._stem + ".lock") as lock:
            return not _try_lock(lock, fcntl.LOCK_SH)

    def status(self) -> Dict[str, Any]:
        with open(self._stem + ".json", encoding="utf-8") as stream:
            return dict(json.load(stream))

    def progress(self, wait: float) -> str:
        """Wait for the next stage, or for so many seconds, and say what is happening."""
        deadline = time.monotonic() + wait
        stage = self.status()["stage"]
        while time.monotonic() < deadline and self.is_running() and self.status()["stage"] == stage:
            time.sleep(0.25)
        status = self.status()
        minutes, seconds = divmod(int(time.time() - status["started"]), 60)
        detail = f": {last_line(status['log'])}" if status["stage"] == stage and wait else ""
        return f"{minutes}:{seconds:02d} {status['stage']}{detail}"

    def failure(self) -> str:
        status = self.status()
        error = status["error"] or f"The build was killed while {status['stage']}. Run again to start it afresh."
        return f"{error}\nThe repository is as it was. The log is {status['log']} on the builder."

    def start(self, work: Callable[[], None]) -> None:
        for folder in ("jobs", "logs"):
            os.makedirs(os.path.join(self.directory, folder), exist_ok=True)
        with open(os.path.join(self.directory, "jobs", "starting"), "w") as turn, open(
            self._stem + ".lock", "w"
        ) as lock:
            fcntl.flock(turn, fcntl.LOCK_EX)
            if self.is_running():
                return
            self._started = time.time()
            name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{self.key}.log"
            self.log = os.path.join(self.directory, "logs", name)
            self.enter("waiting for its turn")
            fcntl.flock(lock, fcntl.LOCK_EX)
            child = os.fork()
            if child == 0:
                turn.close()
                self._run_detached(work)
            os.waitpid(child, 0)

    def enter(self, stage: str, error: Optional[str] = None) -> None:
        self._stage = stage
        with open(self.log, "a", encoding="utf-8") as log:
            log.write(f"\n== {error or stage}\n")
        write_json(self._stem + ".json", {"stage": stage, "error": error, "log": self.log, "started": self._started})

    def _run_detached(self, work: Callable[[], None]) -> None:
        try:
            os.setsid()
            if os.fork() == 0:
                os.chdir("/")
                for descriptor in range(3):
                    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
                # Builds for several platforms may share the folder, and take turns.
                with open(os.path.join(self.directory, "jobs", "building"), "w") as turn:
                    fcntl.flock(turn, fcntl.LOCK_EX)
                    work()
        except (HostError, OSError) as error:
            self.enter(self._stage, str(error))
        except Exception:
            self.enter(self._stage, traceback.format_exc())
        finally:
            os._exit(0)


def _try_lock(stream: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(stream, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
