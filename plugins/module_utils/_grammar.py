"""The key=value grammar of slurm.conf and the files beside it."""

import posixpath
import re
from typing import Callable, Iterable, Iterator, List, NamedTuple, Optional, Tuple, Union

INCLUDE = "Include"
MAX_INCLUDES = 10000
MAX_INCLUDE_DEPTH = 100

_SPACE = " \t\n\r\f\v"
_KEY = re.compile(r"[A-Za-z0-9_.]+")
# Slurm allows space after the equals sign, so "A= B=1" gives A the value "B=1".
_PAIR = re.compile(r'\s*([\w.]+)\s*[-*+/]?=\s*(?:"([^"]*)"|(\S+))(?=\s|\Z)', re.ASCII)
_NO_VALUE = re.compile(r"\s*([\w.]+)\s*=\s*", re.ASCII)
_INCLUDE = re.compile(r"include\s+(\S+)", re.ASCII | re.IGNORECASE)
_BEFORE_COMMENT = re.compile(r"(?:[^\\#]+|\\.?)*", re.DOTALL)
_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)


class Pair(NamedTuple):
    key: str
    value: str


class Line(NamedTuple):
    file: str
    number: int
    pairs: Tuple[Pair, ...]


class GrammarError(ValueError):
    """Text that Slurm cannot read, or a setting that cannot be written. It quotes no value, for fear of secrets."""

    def __init__(self, message: str, file: str = "", line: int = 0, key: str = "") -> None:
        place = ", ".join(part for part in (file, f"line {line}" if line else "") if part)
        super().__init__(f"{place}: {message}" if place else message)
        self.message = message
        self.file = file
        self.line = line
        self.key = key


class IncludeLoopError(GrammarError):
    """Includes that never end, or that are past the limits."""


class MissingIncludeError(GrammarError):
    """An included file that could not be read."""


def parse(text: str, file: str = "") -> List[Line]:
    """Return the lines that hold settings. A continued line has the number of its first part."""
    return _strict(scan(text, file))


def load(path: str, read: Callable[[str], str]) -> List[Line]:
    """Parse a file, with each Include line replaced by the lines of the file that it names."""
    return _strict(walk(path, read))


def scan(text: str, file: str = "") -> Iterator[Union[Line, GrammarError]]:
    """Like parse(), but yield each error and carry on."""
    if text.startswith("\ufeff"):
        yield GrammarError("Slurm cannot read the byte order mark (BOM) here; save the file as UTF-8 without", file, 1)
        text = text[1:]
    if "\n" not in text and "\r" in text.strip(_SPACE):
        yield GrammarError("Slurm does not take CR alone as the end of a line; save the file with LF", file, 1)
        text = text.replace("\r", "\n")
    for number, content in _logical_lines(text):
        include = _INCLUDE.match(content)
        pairs = [Pair(INCLUDE, include.group(1))] if include else []
        position = include.end() if include else 0
        match = None if include else _PAIR.match(content)
        while match and match.group(1).lower() != "include":
            pairs.append(Pair(match.group(1), match.group(3) or match.group(2)))
            position = match.end()
            match = _PAIR.match(content, position)
        if pairs:
            yield Line(file, number, tuple(pairs))
        if content[position:].strip(_SPACE):
            message, key = _explain(content[position:], pairs[-1].key if pairs else "")
            yield GrammarError(message, file, number, key)


def walk(path: str, read: Callable[[str], str]) -> Iterator[Union[Line, GrammarError]]:
    """Like load(), but yield each error and carry on. `read` raises OSError or KeyError for a file that it lacks."""
    stack = [(posixpath.normpath(path), scan(read(path), path))]
    cluster: Optional[str] = None
    included = 0
    while stack:
        item = next(stack[-1][1], None)
        if item is None:
            stack.pop()
        elif isinstance(item, GrammarError):
            yield item
        elif item.pairs[0].key != INCLUDE:
            if item.pairs[0].key.lower() == "clustername":
                cluster = item.pairs[0].value
            yield item
        else:
            name, place = item.pairs[0].value, (item.file, item.number, INCLUDE)
            target = include_path(name, path, cluster or "")
            included += 1
            if included > MAX_INCLUDES or len(stack) > MAX_INCLUDE_DEPTH:
                limits = f"{MAX_INCLUDES:,} files, {MAX_INCLUDE_DEPTH} deep"
                yield IncludeLoopError(f"Include {name} is past the limit ({limits}); look for a loop", *place)
                return
            if "*" in name:
                yield GrammarError(f"Include {name}: Slurm does not expand *; include each file by name", *place)
            elif "%c" in name and cluster is None:
                yield GrammarError(f"Include {name}: %c needs a ClusterName line above it", *place)
            elif any(target == open_path for open_path, __ in stack):
                chain = " -> ".join([open_path for open_path, __ in stack] + [target])
                yield IncludeLoopError(f"the includes form a loop ({chain}); remove one of them", *place)
            else:
                try:
                    stack.append((target, scan(read(target), target)))
                except (OSError, KeyError) as error:
                    reason = getattr(error, "strerror", None) or "No such file"
                    yield MissingIncludeError(f"cannot read {target} ({reason}); mend or remove the Include", *place)


def include_path(name: str, main_path: str, cluster: str = "") -> str:
    """Where Slurm looks for an included file: beside the main file, however deep the Include is."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(main_path), name.replace("%c", cluster.lower())))


def render(pairs: Iterable[Tuple[str, str]]) -> str:
    """Return one line, with no newline, that reads back as the same pairs."""
    items = list(pairs)
    for key, value in items:
        if not _KEY.fullmatch(key):
            raise GrammarError(f"{key!r} cannot be a key; use only letters, digits, dots and underscores", key=key)
        if re.search(r'[\x00-\x08\x0a-\x1f"]|\\\Z', value):
            raise GrammarError(
                f"the value of {key} holds a line break, control character, double quote or final backslash, "
                "which cannot be written safely in Slurm's files; remove it",
                key=key,
            )
        if key.lower() == "include":
            if len(items) > 1 or not re.fullmatch(r"[^ \t]+", value):
                raise GrammarError("Include takes one path with no spaces, on a line of its own", key=key)
            return f"{INCLUDE} {_escaped(value)}"
    return " ".join(
        f"{key}={_escaped(value)}" if re.fullmatch(r"[^ \t]+", value) else f'{key}="{_escaped(value)}"'
        for key, value in items
    )


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace("#", "\\#")


def _strict(items: Iterable[Union[Line, GrammarError]]) -> List[Line]:
    lines = []
    for item in items:
        if isinstance(item, GrammarError):
            raise item
        lines.append(item)
    return lines


def _logical_lines(text: str) -> Iterator[Tuple[int, str]]:
    """Drop comments (quotes do not protect a #), join continued lines, then remove the escapes."""
    parts: List[str] = []
    for number, physical in enumerate([*text.split("\n"), ""], 1):
        code = _BEFORE_COMMENT.findall(physical)[0].rstrip(_SPACE) if "#" in physical else physical.rstrip(_SPACE)
        if (len(code) - len(code.rstrip("\\"))) % 2:
            parts.append(code[:-1])
        else:
            yield number - len(parts), _ESCAPE.sub(r"\1", "".join([*parts, code]))
            parts = []


def _explain(rest: str, previous_key: str) -> Tuple[str, str]:
    empty = _NO_VALUE.fullmatch(rest)
    if empty:
        return f"{empty.group(1)} has no value; give it one or remove it", empty.group(1)
    if re.match(r"\s*include\b", rest, re.IGNORECASE):
        return "write 'Include PATH' at the very start of a line of its own, with no equals sign", INCLUDE
    if previous_key:
        return (
            f"the text after the value of {previous_key} is not Key=value; "
            "remove the space, or put a value that holds spaces in double quotes",
            previous_key,
        )
    if "\x00" in rest:
        return "this line holds NUL bytes, as UTF-16 does; save the file as UTF-8", ""
    if re.match(r"\s*[\w.]*[^\x00-\x7f]", rest, re.ASCII):
        return "this line starts with a character outside ASCII, such as a no-break space; retype it", ""
    return "this line is not Key=value; mend it, or start it with # to make it a comment", ""
