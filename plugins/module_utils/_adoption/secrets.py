"""Recognise secrets, which stay on their host."""

import re

HIDDEN = "\x00hidden"
_IN_URL = r"://[^/\s:@]+:[^/\s@$][^/\s@]*@"
_ON_COMMAND_LINE = (
    r"""\b(?:(?:mysql\w*|mariadb)\b.{0,200}? -p|(?:ipmitool|sshpass)\b.{0,200}? -p ?"""
    r"""|curl\b.{0,200}? (?:-u|--user) ?\S{1,80}:)["']?[^\s"'$`]"""
)
# A literal value for a name that speaks of a secret. A variable, a command or a path in its place is none.
_IN_TEXT = re.compile(
    r"""(?<!by)(pass(word|wd)?|_pwd|secret|token|(api|access|secret)_?key)"""
    r"""["']?[ \t]*[=:][ \t]*["']?[^\s"'$`/({=][^\s"'(]{3,}"""
    r"""(?![^\s"'(]*\()|PRIVATE KEY-----|Bearer [\w.-]{8}|hooks\.slack\.com/|""" + f"{_IN_URL}|{_ON_COMMAND_LINE}",
    re.IGNORECASE,
)


def shown(key: str, value: str) -> str:
    """A setting's value, or HIDDEN. With slurmdbd, AccountingStoragePass is the path of a munge socket."""
    if key.lower() == "accountingstoragepass" and value.startswith(("/", "socket=")):
        return value
    is_secret = key.lower().endswith("pass") or re.search(
        _IN_URL + r"|(password|pwd|secret|token|api_?key)=[^/]", value, re.IGNORECASE
    )
    return HIDDEN if is_secret and value else value


def seems_secret(text: str) -> bool:
    return bool(_IN_TEXT.search(text))
