"""Commands whose output goes to the build's log, and the lines of a log that explain a failure."""

import collections
import os
import re
from typing import Iterable, List, Sequence

from .._commands import HostError, Result, run

_TELLING = re.compile(
    r"(?:^|: )(?:fatal )?(?:error|Error|ERROR): |: undefined reference to |^make.*\*\*\*|\bis needed by\b"
    r"|^No match for argument|nothing provides|\bFAILED\b|^patch: |can't find file to patch|^Reversed "
    r"|^\s*File not found|No space left on device|Killed signal"
)
_MOST_LINES = 15
_LAST_LINES = 8
_LINE_WIDTH = 240


class Shell:
    """Runs commands in one place, as one user."""

    def __init__(self, prefix: Sequence[str], log: str) -> None:
        self.prefix = list(prefix)
        self.log = log

    def ask(self, argv: Sequence[str], stdin: str = "") -> Result:
        return run([*self.prefix, *argv], timeout=None, stdin=stdin)

    def read(self, failure: str, argv: Sequence[str], stdin: str = "") -> str:
        result = self.ask(argv, stdin)
        if result.rc != 0:
            raise HostError(_explained(failure, result.stderr.splitlines() or result.stdout.splitlines()))
        return result.stdout

    def step(self, failure: str, argv: Sequence[str]) -> None:
        with open(self.log, "a", encoding="utf-8") as log:
            log.write(f"\n$ {' '.join(argv)}\n")
        start = os.path.getsize(self.log)
        if run(["sh", "-c", 'exec "$@" >>"$0" 2>&1', self.log, *self.prefix, *argv], timeout=None).rc != 0:
            with open(self.log, encoding="utf-8", errors="replace") as lines:
                lines.seek(start)
                raise HostError(_explained(failure, lines))


def telling_lines(lines: Iterable[str]) -> List[str]:
    """The first errors, which cause the rest; failing that, the last lines."""
    errors: List[str] = []
    last = collections.deque([""], _LAST_LINES)
    for whole in lines:
        line = whole.rstrip()[:_LINE_WIDTH]
        last.append(line)
        if len(errors) < _MOST_LINES and _TELLING.search(line) and line not in errors:
            errors.append(line)
    return errors or [line for line in last if line]


def last_line(log: str) -> str:
    with open(log, "rb") as stream:
        stream.seek(max(0, os.path.getsize(log) - 4096))
        return stream.read().decode(errors="replace").rstrip().rpartition("\n")[2][:100]


def _explained(failure: str, lines: Iterable[str]) -> str:
    return "\n".join([failure, *("  " + line for line in telling_lines(lines))])
