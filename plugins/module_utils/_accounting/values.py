"""Each kind of value in one spelling, whether a person or sacctmgr wrote it. "" means that it is not set.

A reader raises ValueError with what it expected.
"""

import re
from decimal import Decimal
from typing import Any, Callable, Dict, List, Optional

from .._check.values import seconds

Reader = Callable[[Any], str]

_UNSET = ("", "-1", "unlimited", "infinite")
_UNITS = "KMGTP"
_LARGEST = 2**31 - 2
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.@+-]{0,199}")
_TRES = re.compile(r"([a-z]+(?:/[\w.@:+-]+)?) ?= ?(-1|[0-9]{1,18}(?:\.[0-9]+)?) ?(?:([kmgtp])b?)?", re.I | re.A)


def text(value: Any, expected: str) -> str:
    if value is not None and (isinstance(value, bool) or not isinstance(value, (str, int, float))):
        raise ValueError(expected)
    return "" if value is None else str(value).strip()


def items(value: Any, expected: str) -> List[str]:
    """A list, or a text with commas."""
    parts = [
        part.strip()
        for item in (value if isinstance(value, list) else [value])
        for part in text(item, expected).split(",")
    ]
    return [part for part in parts if part]


def spelt_name(value: Any) -> str:
    expected = "a name of up to 200 letters, digits and any of _ . @ + -"
    if not _NAME.fullmatch(text(value, expected)):
        raise ValueError(expected)
    return str(value).strip()


def signed_name(item: str, signs: str) -> str:
    return item[0] + spelt_name(item[1:]) if item[0] in signs else spelt_name(item)


def name(value: Any) -> str:
    return spelt_name(value).lower()


def optional_name(value: Any) -> str:
    return "" if text(value, "a name") in ("", "-1") else name(value)


def names(value: Any) -> str:
    return ",".join(sorted({optional_name(item) for item in items(value, "a list of names")} - {""}))


def qos_list(value: Any) -> str:
    """Either the whole list, or what is added to and taken from the parent's."""
    expected = "a list of QOS names: plain ones, or all with + or - to differ from the parent"
    found = {signed_name(item, "+-").lower() for item in items(value, expected) if item != "-1"}
    plain = [item.lstrip("+-") for item in found]
    if len({item[0] in "+-" for item in found}) > 1 or len(set(plain)) < len(plain):
        raise ValueError(expected)
    return ",".join(sorted(found))


def count(value: Any, expected: str = f"a whole number up to {_LARGEST}, or null for no limit") -> str:
    written = text(value, expected).lower()
    if written in _UNSET:
        return ""
    if not re.fullmatch("[0-9]{1,10}", written) or int(written) > _LARGEST:
        raise ValueError(expected)
    return str(int(written))


def share(value: Any) -> str:
    return "parent" if str(value).strip().lower() == "parent" else count(value, "a whole number, or parent")


def factor(value: Any) -> str:
    written = text(value, "a number").lower()
    if written in _UNSET:
        return ""
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+", written):
        raise ValueError("a number such as 0.5")
    return f"{float(written):.6f}".rstrip("0").rstrip(".")


def clock(total: int) -> str:
    days, rest = divmod(total, 86400)
    return (f"{days}-" if days else "") + f"{rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}"


def _seconds(value: Any) -> Optional[int]:
    expected = 'a time in quotes, as minutes or "[days-]hours:minutes:seconds"'
    written = text(value, expected).lower()
    if isinstance(value, int) and value >= 60:
        raise ValueError(f'"{value}" if you mean minutes, or "{clock(value)}": YAML turns a bare time into a number')
    if written in _UNSET:
        return None
    total = seconds(written)
    if total is None or total > _LARGEST:
        raise ValueError(expected)
    return int(total)


def exact_time(value: Any) -> str:
    total = _seconds(value)
    return "" if total is None else clock(total)


def wall_time(value: Any) -> str:
    """Slurm rounds these up to minutes."""
    total = _seconds(value)
    return "" if total is None else clock(-(-total // 60) * 60)


def grace_time(value: Any) -> str:
    """Set in seconds, but listed as a time."""
    return str(_seconds(value)) if ":" in str(value) else count(value, "a number of seconds")


def amounts(value: Any) -> Dict[str, int]:
    """Memory and burst buffers are counted in MiB."""
    expected = "a list or mapping of TRES, such as cpu=64,mem=1T,gres/gpu=2"
    if isinstance(value, dict):
        value = [f"{key}={-1 if amount is None else amount}" for key, amount in value.items()]
    found: Dict[str, int] = {}
    for item in items(value, expected):
        if item.lower() in _UNSET:
            continue
        match = _TRES.fullmatch(item)
        if not match or match.group(1).lower() in found:
            raise ValueError(expected + ", each named once")
        kind, number, unit = match.group(1).lower(), match.group(2), match.group(3)
        power = _UNITS.index(unit.upper()) + (-1 if _is_in_mebibytes(kind) else 1) if unit else 0
        amount = Decimal(number) * Decimal(1024) ** power
        if amount != int(amount) or amount >= 2**63:
            raise ValueError(
                f"a whole {'number of MiB' if _is_in_mebibytes(kind) else 'number'} for {kind}, below 2**63"
            )
        found[kind] = int(amount)
    return {kind: amount for kind, amount in found.items() if amount >= 0}


def tres_text(found: Dict[str, int]) -> str:
    return ",".join(f"{kind}={_with_unit(kind, amount)}" for kind, amount in sorted(found.items()))


def tres(value: Any) -> str:
    return tres_text(amounts(value))


def _is_in_mebibytes(kind: str) -> bool:
    return kind == "mem" or kind.startswith("bb/")


def _with_unit(kind: str, amount: int) -> str:
    if not _is_in_mebibytes(kind) or amount <= 0:
        return str(amount)
    power = max(power for power in range(4) if amount % 1024**power == 0)
    return f"{amount // 1024**power}{_UNITS[power + 1]}"


def prose(value: Any) -> str:
    """As sacctmgr stores it: ASCII letters in lower case, and quotes as backticks."""
    expected = "one line of up to 255 characters, with no backslash"
    written = text(value, expected).replace("\t", " ")
    if len(written) > 255 or re.search(r"[\x00-\x1f\x7f\\]", written):
        raise ValueError(expected)
    return re.sub("['\"]", "`", written).encode().lower().decode()


def column(value: Any) -> str:
    """Prose that is not last in sacctmgr's listing."""
    if "|" in prose(value):
        raise ValueError("a text with no |")
    return prose(value)


def choice(options: List[str], several: bool = False, **aliases: str) -> Reader:
    known = dict({option.lower(): option for option in options}, **aliases)
    expected = ("any of " if several else "one of ") + ", ".join(options)

    def read(value: Any) -> str:
        found = [item.lower() for item in items("off" if value is False else value, expected) if item != "-1"]
        if not known.keys() >= set(found) or (found[1:] and not several):
            raise ValueError(expected)
        return ",".join(sorted({known[item] for item in found} - {""}))

    return read


def by_default(read: Reader, default: str) -> Reader:
    """For a key that always has a value, to which clearing it goes back."""
    return lambda value: read(value) or default
