"""Slurm's hostlist notation, such as rack[1-2]n[01-04],login."""

import itertools
import re
from typing import Dict, Iterable, List, Tuple, Union

MAX_NAMES = 1000000
# Slurm 22.05 refuses a longer single range, so fold() never writes one.
MAX_RANGE = 65536

_ITEM = re.compile(r"(?:[^\[\], \t\n]+|\[[^\[\]]*\])+|[\[\]]")
_BRACKET = re.compile(r"\[([^\]]*)\]")
_RANGE = re.compile(r"(\s*[0-9]{1,18})(?:-([0-9]{1,18})?)?")
_DIGITS = re.compile(r"([0-9]{1,18})")

_Range = Tuple[int, int, int]  # first, last, width
_Pattern = Tuple[List[str], List[List[_Range]]]  # n + 1 literal parts around n brackets


class HostlistError(ValueError):
    """The text is not a hostlist, or it names too many hosts."""


def expand(text: str) -> List[str]:
    """Return the names in the order in which Slurm lists them, repeats included."""
    patterns = _parse(text)
    _count(text, patterns)
    names: List[str] = []
    for literals, brackets in patterns:
        numbers = [[str(n).zfill(width) for low, high, width in b for n in range(low, high + 1)] for b in brackets]
        template = "%s".join(literal.replace("%", "%%") for literal in literals)
        # Slurm varies the last bracket fastest, and then the others from left to right.
        outer = numbers[-2::-1]
        for fixed in itertools.product(*outer):
            before = fixed[::-1]
            if numbers:
                names.extend(template % (*before, number) for number in numbers[-1])
            else:
                names.append(literals[0])
    return names


def count(text: str) -> int:
    """Return len(expand(text)) without expanding, or raise what expand() would."""
    return _count(text, _parse(text))


def fold(names: Iterable[str]) -> str:
    """Return a short hostlist of the distinct names. Only a trailing number is folded, as every release reads that."""
    groups: Dict[Tuple[str, bool], List[str]] = {}
    for name in sorted(set(names), key=natural_key):
        if not name or re.search(r"[\[\],\s]", name):
            raise HostlistError(f"{name!r} is not a host name: it is empty, or holds a bracket, comma or space")
        prefix = name.rstrip("0123456789")
        digits = name[len(prefix) :]
        if 0 < len(digits) <= 18:
            groups.setdefault((prefix, True), []).append(digits)
        else:
            groups[name, False] = [""]
    return ",".join(
        prefix + numbers[0] if len(numbers) == 1 else f"{prefix}[{_ranges(numbers)}]"
        for (prefix, __), numbers in groups.items()
    )


def natural_key(name: str) -> Tuple[Tuple[Union[str, int], ...], str]:
    """A sort key that puts n2 before n10."""
    parts = _DIGITS.split(name)
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts)), name


def _ranges(numbers: List[str]) -> str:
    runs: List[List[str]] = []
    waiting: Dict[str, List[str]] = {}  # the run that each spelling would continue
    for digits in numbers:
        run = waiting.pop(digits, None)
        if run is None:
            run = [digits, digits]
            runs.append(run)
        run[1] = digits
        if int(digits) - int(run[0]) + 1 < MAX_RANGE:
            waiting[str(int(digits) + 1).zfill(len(run[0]))] = run
    return ",".join(first if first == last else f"{first}-{last}" for first, last in runs)


def _parse(text: str) -> List[_Pattern]:
    patterns = []
    for item in _ITEM.findall(text):
        if item in ("[", "]"):
            raise HostlistError(f"{_shown(text)} has a bracket without its partner; write a range as name[1-4]")
        parts = _BRACKET.split(item)
        patterns.append((parts[::2], [[_range(text, part) for part in body.split(",")] for body in parts[1::2]]))
    return patterns


def _range(text: str, part: str) -> _Range:
    match = _RANGE.fullmatch(part)
    if not match:
        raise HostlistError(f"{_shown(text)} has {_shown(part)} in brackets; only numbers and ranges such as 1-4 fit")
    low = int(match.group(1))
    high = int(match.group(2) or low)
    if low > high:
        raise HostlistError(f"{_shown(text)} has the range {part}, which runs backwards; put the lower number first")
    return low, high, len(match.group(1))


def _count(text: str, patterns: List[_Pattern]) -> int:
    total = 0
    for __, brackets in patterns:
        size = 1
        for bracket in brackets:
            size = min(size * sum(high - low + 1 for low, high, __ in bracket), MAX_NAMES + 1)
        total += size
    if total > MAX_NAMES:
        raise HostlistError(f"{_shown(text)} names more than {MAX_NAMES:,} hosts, which is the limit; check its ranges")
    return total


def _shown(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")
