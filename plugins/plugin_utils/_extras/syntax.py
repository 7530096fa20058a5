"""Have each script's language parse it, on the control node, without running it."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from ...module_utils._commands import NOT_FOUND, TIMED_OUT, run
from .programs import Program

# A script may switch extglob on, which a parse alone would not notice.
_BASH = ("bash", "-O", "extglob", "-n")
_PARSERS = {
    "sh": _BASH,
    "bash": _BASH,
    "dash": ("dash", "-n"),
    "ksh": ("ksh", "-n"),
    "zsh": ("zsh", "-f", "-n"),
    "ruby": ("ruby", "-c"),
}
# perl -c would run these blocks, but not an INIT block.
_RUN_BY_PERL = re.compile(r"\b(BEGIN|UNITCHECK|CHECK)\b(?=\s*(#.*\s*)*\{)")
_MOST_LINES = 4


class Fault(NamedTuple):
    message: str
    # Whether it is one only where /bin/sh is dash.
    only_with_dash: bool = False


def faults(program: Program) -> Iterator[Fault]:
    if program.text is None or not program.syntax_check:
        return
    language = posixpath.basename(program.needs)
    if words := _complaint(language, program.text):
        yield Fault(f"{program.origin} is not valid {language}: {words}\nMend it, or give it syntax_check: false.")
    elif language == "sh" and (words := _complaint("dash", program.text)):
        message = f"{program.origin} needs bash, but /bin/sh is dash on Debian and Ubuntu: {words}"
        yield Fault(message + "\nStart it with #!/bin/bash.", only_with_dash=True)


def _complaint(language: str, text: str) -> str:
    if re.fullmatch(r"(platform-)?python(3[\d.]*)?", language):
        return _python(text)
    if re.fullmatch(r"perl[\d.]*", language):
        return _perl(text)
    return _parse(_PARSERS[language], text) if language in _PARSERS else ""


def _python(text: str) -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(ast.parse(text), "script", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"line {error.lineno}: {error.msg}"
    except ValueError as error:
        return str(error)
    return ""


def _perl(text: str) -> str:
    # The switches of the #! line, such as -T, would have to be on the command line too.
    words = _parse(("perl", "-c"), "\n" + _RUN_BY_PERL.sub("INIT", text.partition("\n")[2]))
    # Perl stops at a module that the control node lacks, which says nothing of the script.
    return "" if "BEGIN failed" in words and "syntax error" not in words else words


def _parse(command: tuple[str, ...], text: str) -> str:
    result = run(command, timeout=30, stdin=text)
    if result.rc in (0, NOT_FOUND, TIMED_OUT):
        return ""
    lines = [line.removeprefix(command[0] + ": ") for line in result.stderr.strip().splitlines()]
    return "\n  ".join(line[:200] for line in lines[:_MOST_LINES])
