"""Read a mapping of the user's, noting each problem with its path, the value and the mend."""

import difflib
import re
import shlex
from collections.abc import Iterable
from typing import Any

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Fields:
    """After a problem a reader returns nothing, so that one pass finds them all."""

    def __init__(self, path: str, value: Any, keys: Iterable[str], problems: list[str]) -> None:
        self.path = path
        self.problems = problems
        self.values: dict[str, Any] = {}
        known = sorted(keys)
        if value is not None and not isinstance(value, dict):
            problems.append(f"{path} is {value!r}: write a mapping, with any of the keys {', '.join(known)}.")
            return
        for key, item in (value or {}).items():
            name = str(key).lower().replace("-", "_")
            if name not in known:
                near = difflib.get_close_matches(name, known, 1)
                mend = f"did you mean {near[0]}?" if near else f"the keys are {', '.join(known)}."
                problems.append(f"{path}.{key} is not a setting: {mend}")
            elif name in self.values:
                problems.append(f"{path}.{name} is given twice, once as {key}: remove one.")
            elif item is not None:
                self.values[name] = item

    def refuse(self, key: str, mend: str) -> None:
        state = repr(self.values[key]) if key in self.values else "missing"
        self.problems.append(f"{self.path}.{key} is {state}: {mend}.")

    def part(self, key: str, keys: Iterable[str], shorthand: str | None = None) -> "Fields":
        value = self.values.get(key)
        if shorthand and isinstance(value, str | float):
            value = {shorthand: value}
        return Fields(f"{self.path}.{key}", value, keys, self.problems)

    def text(self, key: str, pattern: str, mend: str) -> str | None:
        if key not in self.values:
            return None
        value = self.values[key]
        if isinstance(value, float):
            self.refuse(key, f"YAML reads it as a number, which loses a final 0. Put it in quotes, and {mend}")
        elif isinstance(value, bool | dict | list) or not re.fullmatch(pattern, str(value).strip(), re.ASCII):
            self.refuse(key, mend)
        else:
            return str(value).strip()
        return None

    def flag(self, key: str, default: bool) -> bool:
        truth = _TRUTHS.get(str(self.values.get(key, default)).strip().lower())
        if truth is None:
            self.refuse(key, "write true or false")
        return default if truth is None else truth

    def texts(self, key: str, pattern: str, mend: str) -> list[str]:
        """A list; a single value stands for a list of one."""
        value = self.values.get(key, [])
        found = []
        for index, item in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(item, str) and re.fullmatch(pattern, item.strip()):
                found.append(item.strip())
            else:
                self.problems.append(f"{self.path}.{key}[{index}] is {item!r}: {mend}.")
        return found

    def options(self, key: str) -> list[str]:
        """Command-line words. Each item is split as a shell would split it, but nothing is expanded."""
        words = []
        for item in self.texts(key, r"[^\n\0]+", "write options as on a command line, on one line"):
            try:
                words += shlex.split(item)
            except ValueError:
                self.refuse(key, "close the quote")
        return words
