"""A program for Slurm to run: a script to deploy, or one that the hosts have."""

import posixpath
import re
import shlex
from dataclasses import dataclass
from typing import Any

from .. import _input, _lines
from .._input import Files
from .._refusal import BadInput, Verdict

KEYS = ("script", "program", "args", "syntax_check")
# The kernel of EL 8 reads no more of the first line.
_MAX_FIRST_LINE = 127


@dataclass(frozen=True)
class Program:
    # The variable and the file that it came from, for messages.
    origin: str
    # On the hosts.
    path: str
    # None for one that the hosts have.
    text: str | None = None
    args: tuple[str, ...] = ()
    syntax_check: bool = True

    @property
    def command(self) -> str:
        return shlex.join([self.path, *self.args])

    @property
    def needs(self) -> str:
        """What the hosts must be able to run: its interpreter, or itself."""
        return self.path if self.text is None else interpreter(self.text, self.origin)


def read_programs(value: Any, where: str, folder: str, files: Files, verdict: Verdict) -> list[Program]:
    """A list, whose scripts go in `folder`."""
    placed: dict[str, Program] = {}

    def read(item: Any, place: str) -> Program:
        fields = _input.record(item, place, KEYS) if isinstance(item, dict) else {"script": item}
        program = program_of(fields, place, folder, files)
        other = placed.setdefault(program.path, program)
        if other.text != program.text:
            raise BadInput(f"{program.origin} and {other.origin} would both be {program.path}; rename one.")
        return program

    return _lines.each([value] if isinstance(value, dict) else value, where, read, verdict)


def program_of(fields: dict[str, Any], where: str, folder: str, files: Files) -> Program:
    if ("script" in fields) == ("program" in fields):
        raise BadInput(f"{where} takes either script (a file to deploy) or program (a path on the hosts); give one.")
    args = tuple(_input.text(*item) for item in _input.sequence(fields.get("args"), where + ".args"))
    if "program" in fields:
        path = _input.text(fields["program"], where + ".program", r"(/[\w.+@-]+)+", "an absolute path, with no args")
        return Program(where + ".program", path, None, args)
    given = _input.text(fields["script"], where, expected="a file's path")
    name = re.sub(r"[^\w.+-]", "_", re.sub(r"(?i)\.j2$", "", posixpath.basename(given)), flags=re.ASCII)
    checked = _input.boolean(fields.get("syntax_check", True), where + ".syntax_check")
    origin = f"{where} ({given})"
    return Program(origin, f"{folder}/{name}", script_text(files.rendered(given, where), origin), args, checked)


def in_lines(text: str) -> str:
    """With LF for CRLF, or for the CR of a text that has nothing else, and at the end."""
    text = text.replace("\r\n", "\n")
    text = text if "\n" in text.rstrip() else text.replace("\r", "\n")
    return text.removesuffix("\n") + "\n"


def script_text(text: str, origin: str) -> str:
    """The text as the kernel can run it. A template's comments often leave empty lines above the #! line."""
    text = in_lines(text).lstrip()
    interpreter(text, origin)
    return text


def interpreter(text: str, origin: str) -> str:
    line = text.partition("\n")[0]
    words = line[2:].split()
    if not line.startswith("#!") or not words or not re.fullmatch(r"(/[\w.+@-]+)+", words[0]):
        raise BadInput(f"{origin}, line 1, names no interpreter; start the file with a line such as #!/bin/bash.")
    if len(line.encode()) > _MAX_FIRST_LINE:
        raise BadInput(f"{origin}, line 1, is longer than {_MAX_FIRST_LINE} bytes; shorten it.")
    if posixpath.basename(words[0]) != "env":
        return words[0]
    if len(words) > 2 and words[1] != "-S":
        raise BadInput(f"{origin}, line 1: Linux passes all after env as one word; write {words[0]} -S before them.")
    name = next((word for word in words[1:] if not word.startswith("-") and "=" not in word), None)
    if not name:
        raise BadInput(f"{origin}, line 1, gives env no interpreter; name one.")
    # Slurm sets no PATH for most of these, and env then looks in /bin and /usr/bin only.
    return posixpath.join("/usr/bin", name)
