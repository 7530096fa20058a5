"""Recognise secrets, which stay on their host."""

import re

HIDDEN = "\x00hidden"
_IN_URL = r"://[^/\s:@]+:[^/\s@$]+@"
# A literal value for a name that speaks of a secret. A variable, a command or a path in its place is none.
_IN_TEXT = re.compile(
    r"""(?<!by)(pass(word|wd)?|secret|token|api_?key|access_?key)["']?[ \t]*[=:][ \t]*["']?[^\s"'$`/({=][^\s"'(]{3,}"""
    r"""(?![^\s"'(]*\()|PRIVATE KEY-----|Bearer [\w.-]{8}|hooks\.slack\.com/|""" + _IN_URL,
    re.IGNORECASE,
)


def shown(key: str, value: str) -> str:
    """A setting's value, or HIDDEN. With slurmdbd, AccountingStoragePass is the path of a munge socket."""
    if key.lower() == "accountingstoragepass" and value.startswith(("/", "socket=")):
        return value
    is_secret = key.lower().endswith("pass") or re.search(_IN_URL + r"|(password|secret)=", value, re.IGNORECASE)
    return HIDDEN if is_secret and value else value


def seems_secret(text: str) -> bool:
    return bool(_IN_TEXT.search(text))
