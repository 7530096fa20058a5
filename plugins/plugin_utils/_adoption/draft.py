"""What adopt is going to write."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

Reading = dict[str, Any]


class Copy(NamedTuple):
    text: str
    mode: int


@dataclass
class Draft:
    groups: dict[str, list[str]] = field(default_factory=dict)
    host_variables: dict[str, dict[str, Any]] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)
    # A variable, or "variable.key" -> the comment that goes with it.
    comments: dict[str, str] = field(default_factory=dict)
    # By their path below the inventory's folder.
    copies: dict[str, Copy] = field(default_factory=dict)
    # What site.yml would change. It refuses to run until the administrator has dealt with these.
    unresolved: list[str] = field(default_factory=list)
    # What stays as it is, but is worth knowing.
    notes: list[str] = field(default_factory=list)
