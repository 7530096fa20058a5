"""Turn YAML values into the values of Slurm's keys, each remembering the variable that it came from."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..module_utils._grammar import GrammarError, render
from ..module_utils._keys import canonical, takes_time
from ._input import mapping, shown
from ._refusal import BadInput

# How keys that take no YES or NO spell what YAML reads as false and true.
_SWITCHES = {
    "preemptmode": ("OFF", "YES"),
    "autodetect": ("off", "YES"),
    **dict.fromkeys(("jobrequeue", "jobfileappend", "slurmschedloglevel"), ("0", "1")),
}


class Entry(NamedTuple):
    key: str
    value: str
    origin: str


# Lower-case key -> entry. None stands for a default that is removed.
Overrides = dict[str, Entry | None]
Entries = dict[str, Entry]


def entries_of(values: dict[str, Any], origin: str) -> Entries:
    """Entries from our own values, which need no checks."""
    return {key.lower(): Entry(key, str(value), origin) for key, value in values.items()}


def merged(*layers: Overrides | Entries) -> Entries:
    result: Overrides = {}
    for layer in layers:
        result.update(layer)
    return {key: entry for key, entry in result.items() if entry}


def with_flags(entry: Entry | None, key: str, flags: Iterable[str], origin: str) -> Entry:
    """Add the flags that a feature needs to the user's own list."""
    present = entry.value.split(",") if entry and entry.value else []
    added = [flag for flag in flags if flag.lower() not in map(str.lower, present)]
    return Entry(key, ",".join(present + added), entry.origin if entry else origin)


def overrides_of(value: Any, where: str, file_kind: str, line_kind: str = "") -> Overrides:
    result: Overrides = {}
    for key, item in mapping(value, where).items():
        if item is None and (typed := re.fullmatch(r"(\w+) *[:=] *(.+)", key)):
            mend = f'{typed[1]}: "{typed[2]}"'
            raise BadInput(f"{where} has {key!r}, which YAML reads as a key with no value; write {mend}.")
        if key.lower() in result:
            raise BadInput(f"{where} sets {key} twice, in different letter case; keep one.")
        result[key.lower()] = (
            None if item in (None, [], {}) else entry_of(key, item, f"{where}.{key}", file_kind, line_kind)
        )
    return result


def entry_of(key: str, value: Any, origin: str, file_kind: str, line_kind: str = "") -> Entry:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and value >= 60 and file_kind == "slurm.conf" and takes_time(key, line_kind):
        minutes, seconds = divmod(int(value), 60)
        clock = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
        raise BadInput(
            f"{origin} is the number {value}, which Slurm would take as {value} minutes, but YAML also reads an "
            f'unquoted {clock} as that number. Put it in quotes: "{clock}" or "{value}".'
        )
    entry = Entry(canonical(file_kind, key, line_kind), _joined(key, value, origin), origin)
    try:
        render([(entry.key, entry.value)])
    except GrammarError as error:
        raise BadInput(f"{origin} is {shown(value)}: {error.message}.") from error
    return entry


def _joined(key: str, value: Any, origin: str) -> str:
    if isinstance(value, dict):
        flags = {name: item for name, item in value.items() if item is not None and item is not False}
        return ",".join(
            name if item is True else f"{name}={_scalar(key, item, origin)}" for name, item in flags.items()
        )
    return ",".join(_scalar(key, item, origin) for item in (value if isinstance(value, list) else [value]))


def _scalar(key: str, value: Any, origin: str) -> str:
    if isinstance(value, bool):
        return _SWITCHES.get(key.lower(), ("NO", "YES"))[value]
    if not isinstance(value, str | int | float):
        raise BadInput(f"{origin} holds {shown(value)}; make it text, a number, or a flat list of those.")
    return str(value).strip()
