"""How one set of records differs from another."""

from typing import Dict, List, NamedTuple, Optional

from . import keys
from .tree import ACCOUNT, ASSOCIATION, QOS, USER, Fields, Key, Records

ADD, CHANGE, REMOVE = "add", "change", "remove"
_TABLES = {QOS: keys.QOS, ACCOUNT: keys.ACCOUNT, USER: keys.USER, ASSOCIATION: keys.ASSOCIATION}
_UNSET = {kind: {field: keys.unset(read) for field, read in table.items()} for kind, table in _TABLES.items()}
_ORDER = {QOS: 0, ACCOUNT: 1, USER: 2, ASSOCIATION: 2}


class Change(NamedTuple):
    """`old` and `new` hold just the keys that differ."""

    action: str
    key: Key
    old: Fields
    new: Fields

    def __str__(self) -> str:
        if self.action == CHANGE:
            words = [f"{field} {self.old[field] or 'unset'} -> {value or 'unset'}" for field, value in self.new.items()]
        else:
            words = [f"{field}={value}" for field, value in self.new.items()]
        return f"{self.action} {self.key}" + (": " + "; ".join(words) if words else "")


def compare(before: Records, after: Records) -> List[Change]:
    found = (
        _change(key, before.get(key), after.get(key))
        for key in before.keys() | after.keys()
        if before.get(key) != after.get(key)
    )
    return sorted(filter(None, found), key=lambda change: (_ORDER[change.key.kind], change.key[1:]))


def as_diff(changes: List[Change]) -> Dict[str, str]:
    """For Ansible's --diff."""

    def line(key: Key, fields: Fields) -> str:
        return " ".join([str(key), *(f"{field}={value}" for field, value in fields.items())]) + "\n"

    return {
        "before": "".join(line(change.key, change.old) for change in changes if change.action != ADD),
        "after": "".join(line(change.key, change.new) for change in changes if change.action != REMOVE),
    }


def _change(key: Key, old: Optional[Fields], new: Optional[Fields]) -> Optional[Change]:
    if new is None:
        return Change(REMOVE, key, {}, {})
    had = {**_UNSET[key.kind], **(old or {})}
    differing = {field: value for field, value in sorted(new.items()) if value != had[field]}
    if old is None:
        return Change(ADD, key, {}, differing)
    return Change(CHANGE, key, {field: had[field] for field in differing}, differing) if differing else None
