"""Run the lab's commands on this machine."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
WORK = CHECKOUT / ".lab"
AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]
_PROGRESS_SECONDS = 15


def tool(name: str) -> str:
    """A program of the Python environment that the lab runs in."""
    return str(Path(sys.executable).with_name(name))


def output(*argv: str) -> str:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"`{' '.join(argv)}` failed:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def succeeds(*argv: str) -> bool:
    return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def long_step(title: str, argv: Sequence[str], log: Path) -> None:
    """Run a slow command into a log, showing its latest line now and then."""
    print(f"{title} (log: {log})", file=sys.stderr, flush=True)
    log.parent.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    with log.open("w") as sink, subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink) as process:
        while process.poll() is None:
            try:
                process.wait(_PROGRESS_SECONDS)
            except subprocess.TimeoutExpired:
                print(f"  {time.monotonic() - started:4.0f} s  {_tail(log, 1)[:100]}", file=sys.stderr, flush=True)
    if process.returncode != 0:
        raise SystemExit(f"{title} failed:\n{_tail(log, 25)}")


def _tail(log: Path, lines: int) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-lines:])
