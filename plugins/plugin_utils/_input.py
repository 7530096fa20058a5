"""Take variables as people really type them, or say what is wrong."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from ._refusal import BadInput

MAX_FILE_BYTES = 4 << 20
_BOOLEANS = {**dict.fromkeys(("true", "yes", "on", "1"), True), **dict.fromkeys(("false", "no", "off", "0"), False)}


def shown(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(difflib.get_close_matches(name.lower(), list(known), 1, cutoff)), None)


def boolean(value: Any, where: str) -> bool:
    if str(value).strip().lower() not in _BOOLEANS:
        raise BadInput(f"{where} is {shown(value)}; make it true or false.")
    return _BOOLEANS[str(value).strip().lower()]


def text(value: Any, where: str, pattern: str = r"[^\x00-\x1f]+", expected: str = "one line of text") -> str:
    if (
        isinstance(value, bool)
        or not isinstance(value, str | int | float)
        or not re.fullmatch(pattern, str(value).strip())
    ):
        raise BadInput(f"{where} is {shown(value)}; make it {expected}.")
    return str(value).strip()


def name(value: Any, where: str) -> str:
    return text(
        value, where, r"[A-Za-z0-9_][A-Za-z0-9_.+-]*", "a name of letters, digits, dots, dashes and underscores"
    )


def number(value: Any, where: str) -> int:
    return int(text(value, where, r"[0-9]{1,10}", "a whole number"))


def mapping(value: Any, where: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise BadInput(f"{where} is {shown(value)}; make it a mapping, such as {{Key: value}}.")
    return {str(key): item for key, item in (value or {}).items()}


def sequence(value: Any, where: str) -> list[tuple[Any, str]]:
    """The items of a list, each with its place. A lone text counts as a list of one."""
    if isinstance(value, str) and value:
        return [(value, where)]
    if value not in (None, "") and not isinstance(value, list):
        raise BadInput(f"{where} is {shown(value)}; make it a list, with a dash before each item.")
    return [(item, f"{where}[{index}]") for index, item in enumerate(value or [])]


def record(value: Any, where: str, known: Sequence[str], required: Sequence[str] = ()) -> dict[str, Any]:
    """A mapping of our own keys, in any letter case, less those that are null."""
    fields = {key.lower(): item for key, item in mapping(value, where).items() if item is not None}
    for key in fields:
        if key not in known:
            hint = nearest(key, known)
            mend = f"did you mean {hint}?" if hint else f"it takes {', '.join(known)}."
            raise BadInput(f"{where} has no key {key!r}; {mend}")
    for key in required:
        if key not in fields:
            raise BadInput(f"{where} lacks {key!r}; add it.")
    return fields


class Files:
    """Files on the control node that variables name. `read` decrypts those that are vaulted."""

    def __init__(
        self, folders: Iterable[Path], read: Callable[[Path], bytes], render: Callable[[Path], str] = Path.read_text
    ) -> None:
        self._folders = list(folders)
        self._read = read
        self._render = render

    def exists(self, value: str) -> bool:
        return any(os.path.isfile(folder / os.path.expanduser(value)) for folder in self._folders)

    def find(self, value: Any, where: str, most_bytes: int = MAX_FILE_BYTES) -> Path:
        given = Path(text(value, where, expected="a file's path")).expanduser()
        places = list(dict.fromkeys(folder / given for folder in self._folders))
        found = next((place for place in places if os.path.isfile(place)), None)
        if not found:
            raise BadInput(
                f"{where} is {shown(value)}, but there is no such file; tried {', '.join(map(str, places))}."
            )
        if found.stat().st_size > most_bytes:
            raise BadInput(f"{where}: {found} is larger than {most_bytes >> 20} MiB; is it the right file?")
        return found

    def binary(self, value: Any, where: str) -> bytes:
        return self._read(self.find(value, where))

    def rendered(self, value: Any, where: str) -> str:
        """The text of a file or, if its name ends in .j2, what it makes as a template."""
        content, path = self.text(value, where), self.find(value, where)
        try:
            return self._render(path).removeprefix("\ufeff") if path.suffix.lower() == ".j2" else content
        except BadInput as error:
            raise BadInput(f"{where}: {error}") from None

    def text(self, value: Any, where: str) -> str:
        content = self.binary(value, where)
        try:
            return content.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise BadInput(f"{where}: {value}, line {line}, is not UTF-8 text; save the file as UTF-8.") from error
