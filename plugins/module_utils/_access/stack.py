"""Read PAM's config files as libpam does, and keep each rule's own text."""

import re
from typing import Callable, Iterator, List, NamedTuple, Optional

from .._commands import HostError

KINDS = ("auth", "account", "password", "session")
ANY = "@include"
_DEEPEST = 16
_RULE = re.compile(r"\s*-?(\S+)\s+(\[[^\]]*\]|\S+)\s*(\S*)")

# The text of the file that an include names.
Reader = Callable[[str], str]


class Rule(NamedTuple):
    """A logical line. That of a comment has no kind."""

    text: str
    place: str
    kind: str = ""
    control: str = ""
    # A module, or the file that is included.
    target: str = ""

    @property
    def module(self) -> Optional[str]:
        return None if self.control in ("include", "substack") else self.target.rpartition("/")[2]

    @property
    def longest_jump(self) -> int:
        return max(map(int, re.findall(r"=\s*(\d+)", self.control)), default=0)


def parse(text: str, name: str) -> List[Rule]:
    """The rules' texts add up to `text`."""
    rules, written, meant, first = [], "", "", 0
    for number, line in enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), 1):
        first = first if written else number
        written += line
        content, comment, __ = line.partition("#")
        content = content.strip()
        if content.endswith("\\") and not comment:
            meant += content[:-1] + " "
        elif content or not meant:
            rules.append(_rule(written, meant + content, f"{name}, line {first}"))
            written = meant = ""
    if written:
        raise HostError(f"{name} ends in the middle of a rule; mend its line {first}.")
    return rules


def _rule(written: str, meant: str, place: str) -> Rule:
    if not meant:
        return Rule(written, place)
    match = _RULE.match(meant)
    kind, control, target = match.groups() if match else ("", "", "")
    if kind.lower() == ANY:
        return Rule(written, place, ANY, "include", control)
    if kind.lower() not in KINDS or not target:
        raise HostError(f"{place} is no PAM rule: {meant!r}. Mend or remove it.")
    return Rule(written, place, kind.lower(), control.lower(), target)


def included(rule: Rule, read: Reader) -> List[Rule]:
    return parse(read(rule.target), rule.target)


def flatten(rules: List[Rule], kind: str, read: Reader, depth: int = 0) -> Iterator[Rule]:
    """The rules of one kind, with includes in place. A substack stays one rule, as it is to a jump."""
    for rule in rules:
        if rule.kind in (kind, ANY) and rule.control == "include":
            yield from flatten(included(rule, read), kind, read, _deeper(depth, rule))
        elif rule.kind == kind:
            yield rule


def modules(rules: List[Rule], kind: str, read: Reader, depth: int = 0) -> Iterator[Rule]:
    """Every rule of one kind that names a module, those in substacks too."""
    for rule in flatten(rules, kind, read, depth):
        if rule.module:
            yield rule
        else:
            yield from modules(included(rule, read), kind, read, _deeper(depth, rule))


def _deeper(depth: int, rule: Rule) -> int:
    if depth >= _DEEPEST:
        raise HostError(f"{rule.place} is in a circle of includes, or more than {_DEEPEST} deep; mend it.")
    return depth + 1
