"""What a rehearsal finds."""

from typing import NamedTuple, Optional, Sequence


class EndedJob(NamedTuple):
    id: str
    user: str
    state: str
    seconds_running: int
    nodes: str
    partition: str
    reason: str


class Verdict(NamedTuple):
    fatal: Optional[str] = None
    unable: Optional[str] = None
    jobs: Optional[int] = None
    ended: Sequence[EndedJob] = ()
