"""plugstack.conf and the files that it includes, as Slurm reads them."""

import fnmatch
import glob
import os
import re
from typing import Callable, Dict, Iterator, List, Mapping, NamedTuple, Optional, Set, Tuple

from .._check.model import ERROR, WARNING, Finding
from .._check.vocabulary import suggestion

_KEYWORDS = ("required", "optional", "include")
_MAX_LINE_BYTES = 4095  # Slurm cuts a longer line in two
_MAX_DEPTH = 100


class Plugin(NamedTuple):
    is_required: bool
    path: str
    arguments: List[str]
    file: str
    line: int

    def finding(self, severity: str, rule: str, message: str) -> Finding:
        return Finding(severity, rule, self.file, self.line, message, self.path)


class Stack:
    """`read` gives a file's text or raises OSError, and `expand` gives the files that a pattern matches."""

    def __init__(self, path: str, read: Callable[[str], str], expand: Callable[[str], List[str]]) -> None:
        self._read, self._expand = read, expand
        self.plugins: List[Plugin] = []
        self.findings: List[Finding] = []
        self.files: Set[str] = set()
        self._load(path, read(path), ())
        self.findings += [finding for plugin in self.plugins for finding in _check_lua_line(plugin)]
        self.findings += self._repeats()

    def _load(self, path: str, text: str, above: Tuple[str, ...]) -> None:
        self.files.add(path)
        if "\n" not in text and "\r" in text.strip():
            message = "Slurm does not take a carriage return as the end of a line; save the file with Unix line ends"
            self.findings.append(Finding(ERROR, "syntax", path, 1, message, ""))
            return
        for number, line in enumerate(text.split("\n"), 1):
            words = re.findall(r"[^ \t]+", line.partition("#")[0])
            problem = _bad_line(line, words)
            if problem:
                self.findings.append(Finding(ERROR, "syntax", path, number, problem, ""))
            elif words and words[0] == "include":
                for severity, message in self._include(words, (*above, path)):
                    self.findings.append(Finding(severity, "include", path, number, message, ""))
            elif words:
                self.plugins.append(Plugin(words[0] == "required", words[1], words[2:], path, number))

    def _include(self, words: List[str], above: Tuple[str, ...]) -> Iterator[Tuple[str, str]]:
        pattern = os.path.normpath(os.path.join(os.path.dirname(above[-1]), words[1]))
        matches = self._expand(pattern)
        if words[2:]:
            yield WARNING, f"Slurm ignores {words[2]}, as include takes one path; give it a line of its own"
        if not matches and not glob.has_magic(pattern):
            yield WARNING, f"there is no {pattern}, so Slurm includes nothing; add it or remove the line"
        for path in matches:
            if path in above or len(above) > _MAX_DEPTH:
                yield ERROR, f"{path} includes itself until srun runs out of files; narrow {words[1]}"
            elif path in self.files:
                yield WARNING, f"{path} is included again, so its plugins run twice; remove one include"
            else:
                try:
                    self._load(path, self._read(path), above)
                except OSError as error:
                    yield WARNING, f"{path} could not be checked: {error.strerror}"

    def _repeats(self) -> Iterator[Finding]:
        first: Dict[Tuple[str, ...], Plugin] = {}
        for plugin in self.plugins:
            earlier = first.setdefault((plugin.path, *plugin.arguments), plugin)
            if earlier is not plugin:
                message = f"{earlier.file}:{earlier.line} loads {plugin.path} too, so it runs twice; remove one"
                yield plugin.finding(WARNING, "repeated-plugin", message)


def check_plugstack(path: str, files: Mapping[str, str]) -> List[Finding]:
    """Check the grammar and includes of `path`, with `files` standing for the whole disk."""
    return in_order(Stack(path, files.__getitem__, lambda pattern: matching(pattern, files)).findings)


def matching(pattern: str, files: Mapping[str, str]) -> List[str]:
    """As glob(3) does: a wildcard matches neither a slash nor a leading dot."""
    if not glob.has_magic(pattern):
        return [pattern] if pattern in files else []
    wanted = pattern.split("/")
    return sorted(
        path
        for path in files
        if path.count("/") == pattern.count("/")
        and all(
            fnmatch.fnmatchcase(part, want) and (want.startswith(".") or not part.startswith("."))
            for part, want in zip(path.split("/"), wanted)
        )
    )


def in_order(findings: List[Finding]) -> List[Finding]:
    return sorted(findings, key=lambda finding: (finding.file, finding.line))


def _bad_line(line: str, words: List[str]) -> Optional[str]:
    if len(line.encode(errors="replace")) > _MAX_LINE_BYTES:
        return f"Slurm cuts a line after {_MAX_LINE_BYTES} bytes; shorten it"
    if "\0" in line:
        return "this line holds NUL bytes, as UTF-16 does; save the file as UTF-8"
    if not words:
        return None
    if line.startswith("\ufeff"):
        return "Slurm takes the byte order mark for part of this line; save the file as UTF-8 without one"
    if words[-1].endswith("\r"):
        return "Slurm takes the carriage return for part of the last word; save the file with Unix line ends"
    if words[0] not in _KEYWORDS:
        return f"Slurm drops a line that starts with {words[0][:40]!r}; {suggestion(words[0], _KEYWORDS, '')}"
    if len(words) < 2:
        return f"Slurm drops this line, as no path follows {words[0]}; add one"
    if words[1][0] in "\"'":
        return f"Slurm takes the quotes for part of {words[1]}; remove them"
    return None


def _check_lua_line(plugin: Plugin) -> Iterator[Finding]:
    if os.path.basename(plugin.path) != "lua.so":
        return
    arguments = plugin.arguments[plugin.arguments[:1] == ["failonerror"] :]
    if not arguments:
        message = "lua.so does not start without scripts; add a pattern such as /etc/slurm/lua.d/*.lua"
        yield plugin.finding(ERROR if plugin.is_required else WARNING, "lua-arguments", message)
    elif not arguments[0].startswith("/"):
        message = f"lua.so would look for {arguments[0]} in each user's current folder; give an absolute path"
        yield plugin.finding(ERROR, "lua-arguments", message)
    for argument in arguments[1:]:
        if argument == "failonerror" or (argument.startswith("/") and argument.endswith(".lua")):
            mend = "put it right after lua.so" if argument == "failonerror" else "only the first pattern is loaded"
            yield plugin.finding(WARNING, "lua-arguments", f"{argument} is only an argument for the scripts; {mend}")
