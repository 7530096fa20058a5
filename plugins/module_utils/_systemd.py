"""Services, as systemd sees them."""

import time
from itertools import zip_longest
from typing import Any, Dict, List, Optional, Sequence

from ._commands import must, run

_PROPERTIES = "Id,ActiveState,UnitFileState,ExecMainStartTimestampMonotonic"
STOPPED: Dict[str, Any] = {"active": False, "enabled": False, "since": 0}


def states(names: List[str], unlikely: Sequence[str] = ()) -> Dict[str, Dict[str, Any]]:
    """Whether each service is active and enabled, and since when it runs.

    systemd loads each unit that is named, at some cost, and matches a pattern only against those in use. So the
    `unlikely` ones are asked for by pattern.
    """
    patterns = [name + ".servic[e]" for name in unlikely]
    blocks = must(["systemctl", "show", "--all", "--property=" + _PROPERTIES, *names, *patterns]).strip().split("\n\n")
    found = {name: dict(STOPPED) for name in unlikely}
    for name, block in zip_longest(names, blocks):
        unit = dict(line.split("=", 1) for line in block.splitlines())
        found[name or unit["Id"].rpartition(".")[0]] = {
            "active": unit["ActiveState"] in ("active", "reloading"),
            "enabled": unit.get("UnitFileState") == "enabled",
            "since": time.time() - time.monotonic() + int(unit["ExecMainStartTimestampMonotonic"]) / 1e6,
        }
    return found


def is_active(name: str) -> bool:
    return bool(states([name])[name]["active"])


def last_words(name: str, since: float, log_file: Optional[str] = None) -> str:
    """What the daemon said of its own failure."""
    journal = run(["journalctl", "--unit", name, "--since", f"@{int(since)}", "--output", "cat", "--lines", "200"])
    lines = journal.stdout.splitlines()
    complaints = _complaints(lines)
    if log_file and not any("fatal" in line for line in complaints):
        complaints += _complaints(run(["tail", "--lines", "10", "--", log_file]).stdout.splitlines())
    return "\n".join("  " + line for line in (complaints or lines)[-8:])


def _complaints(lines: List[str]) -> List[str]:
    return list(dict.fromkeys(line for line in lines if "error:" in line.lower() or "fatal:" in line))
