"""When a reservation runs. Times are the host's own, as they are for scontrol."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple, Optional, Set

_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d?):(\d\d)(?::(\d\d))?(Z|[+-]\d\d:?\d\d)?)?", re.I)
_RELATIVE = re.compile(
    r"now(\+\d{1,9}(second|minute|hour|day|week)?s?)?|today|tomorrow|midnight|noon|fika|teatime|\d\d?:\d\d(:\d\d)?",
    re.I,
)
_WEEKDAYS = {"DAILY": range(7), "WEEKDAY": range(5), "WEEKEND": range(5, 7)}
REPEATS = {"HOURLY", "WEEKLY", *_WEEKDAYS}


class Span(NamedTuple):
    start: datetime
    end: datetime


def moment(text: str) -> Optional[datetime]:
    """None for a time that depends on when it is read, such as now+1hour."""
    if _RELATIVE.fullmatch(text):
        return None
    match = _DATE.fullmatch(text)
    if not match:
        raise ValueError("a time such as 2030-01-31T08:00, or now")
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    try:
        found = datetime(year, month, day, hour, minute, second)
    except ValueError as error:
        raise ValueError(f"a time that exists ({error})") from None
    zone = (match.group(7) or "").upper().replace("Z", "+0000").replace(":", "")
    if zone:
        return datetime.fromtimestamp(found.replace(tzinfo=datetime.strptime(zone, "%z").tzinfo).timestamp())
    return found


def next_turn(first: Span, flags: Set[str], after: datetime) -> Span:
    """The first turn of a repeating reservation that ends after the given time."""
    if not flags & REPEATS or first.end > after:
        return first
    step = timedelta(hours=1) if "HOURLY" in flags else timedelta(days=7 if "WEEKLY" in flags else 1)
    shift = step * ((after - first.end) // step + 1)
    days = next((days for flag, days in _WEEKDAYS.items() if flag in flags), range(7))
    while (first.start + shift).weekday() not in days:
        shift += step
    return Span(first.start + shift, first.end + shift)
