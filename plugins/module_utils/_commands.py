"""The one way in which host-side code runs a command."""

import os
import subprocess
from typing import Mapping, NamedTuple, Optional, Sequence

NOT_FOUND = 127
TIMED_OUT = 124
_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# An administrator's shell defaults would change what Slurm's commands print or ask for.
_SLURM_PREFIXES = ("SLURM_", "SINFO_", "SQUEUE_", "SCONTROL_", "SBATCH_")


class HostError(Exception):
    """Something failed on a host; the message is written for the administrator."""


class Result(NamedTuple):
    rc: int
    stdout: str
    stderr: str

    @property
    def output(self) -> str:
        return (self.stdout + self.stderr).strip()


def run(
    argv: Sequence[str],
    timeout: Optional[float] = 60,
    env: Optional[Mapping[str, str]] = None,
    stdin: str = "",
) -> Result:
    """Run a command with no shell. A missing program or a time-out is a result too."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_SLURM_PREFIXES)}
    environment.update(LC_ALL="C", PATH=_SYSTEM_PATH + os.pathsep + os.environ.get("PATH", os.defpath))
    environment.update(env or {})
    try:
        done = subprocess.run(
            list(argv),
            check=False,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            timeout=timeout,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError:
        return Result(NOT_FOUND, "", f"{argv[0]} is not installed")
    except subprocess.TimeoutExpired:
        return Result(TIMED_OUT, "", f"{argv[0]} did not finish in {timeout} s")
    return Result(done.returncode, done.stdout, done.stderr)


def must(
    argv: Sequence[str],
    timeout: Optional[float] = 60,
    env: Optional[Mapping[str, str]] = None,
    stdin: str = "",
) -> str:
    """Return the command's standard output, or raise HostError with its last words."""
    result = run(argv, timeout, env, stdin)
    if result.rc != 0:
        last_lines = "\n".join(result.output.splitlines()[-15:])
        raise HostError(f"`{' '.join(argv)}` failed:\n{last_lines}")
    return result.stdout
