"""Read `slurm_accounting`, or the module's options, or say what is wrong and where."""

import difflib
from typing import Any, Dict, FrozenSet, Iterator, List, NamedTuple, Tuple

from . import keys, values
from .tree import (
    ACCOUNT,
    ASSOCIATION,
    NORMAL,
    QOS,
    ROOT,
    USER,
    AccountingError,
    Fields,
    Key,
    Records,
    is_relative,
    members,
)

MOST_RECORDS = 500000
DEEPEST = 100
SECTIONS = {"qos": QOS, "accounts": ACCOUNT, "users": USER}
_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0", "none")
_REFERENCES = {
    **dict.fromkeys(("QOS", "DefaultQOS", "Preempt"), QOS),
    **dict.fromkeys(("Parent", "DefaultAccount"), ACCOUNT),
    "Coordinators": USER,
}


class Wanted(NamedTuple):
    records: Records
    # The path to each record in the variable.
    places: Dict[Key, str]
    # slurmdbd keeps the case of users' names if it has PreserveCaseUser.
    spellings: Dict[str, str]
    # The kinds of which those that are not listed go.
    pruned: FrozenSet[str]


def _as_it_is(value: Any) -> Any:
    return value


def _index(*tables: Dict[str, values.Reader]) -> Dict[str, Tuple[str, values.Reader]]:
    return {keys.folded(key): (key, read) for table in tables for key, read in table.items()}


_NAMED: Dict[str, values.Reader] = {"name": values.spelt_name}
_PLACED: Dict[str, values.Reader] = {"Partition": values.names}
_TAKES = {
    "": _index(dict.fromkeys((*SECTIONS, "prune"), _as_it_is)),
    QOS: _index(_NAMED, keys.QOS),
    ACCOUNT: _index(_NAMED, keys.ACCOUNT),
    USER: _index(_NAMED, _PLACED, keys.USER, keys.ASSOCIATION, {"accounts": _as_it_is}),
    ASSOCIATION: _index(_NAMED, _PLACED, keys.ASSOCIATION),
}


def read_wanted(value: Any, where: str = "") -> Wanted:
    """`where` is the variable's name. Raises AccountingError with every mistake."""
    reading = _Reading()
    top = reading.fields({} if value is None else value, "", where)
    prefix = where + "." if where else ""
    prune = str(top.get("prune")).strip().lower()
    if prune not in _YES + _NO:
        reading.refuse(prefix + "prune", top["prune"], "true or false")
    for section, kind in SECTIONS.items():
        for fields, place in reading.entries(top.get(section), kind, prefix + section):
            reading.take(kind, fields, place)
    pruned = frozenset(kind for section, kind in SECTIONS.items() if prune in _YES and top.get(section) is not None)
    wanted = Wanted(reading.records, reading.places, reading.spellings, pruned)
    errors = reading.errors or [*_dangling(wanted), *loops(wanted.records, wanted.places), *_lost_defaults(wanted)]
    if errors:
        raise AccountingError(*dict.fromkeys(errors))
    return wanted


def references(wanted: Wanted) -> Iterator[Tuple[str, Key]]:
    """Each record that the variable names, with the place that names it."""
    for key, fields in wanted.records.items():
        if key.kind == ASSOCIATION:
            yield wanted.places[key], Key(ACCOUNT, key.account)
        for field in fields.keys() & _REFERENCES.keys():
            for item in sorted(members(fields[field])):
                yield f"{wanted.places[key]}.{field}", Key(_REFERENCES[field], item.lstrip("+-"))


def loops(records: Records, places: Dict[Key, str]) -> Iterator[str]:
    for key in records:
        step, depth = key, 0
        while records.get(step, {}).get("Parent") and depth <= DEEPEST:
            step, depth = Key(ACCOUNT, records[step]["Parent"]), depth + 1
        if depth > DEEPEST and key in places:
            yield f"{places[key]}: the parents of {key.name} form a loop, or are over {DEEPEST} deep; change one."


def _dangling(wanted: Wanted) -> Iterator[str]:
    for place, key in references(wanted):
        if key.kind in wanted.pruned and key not in wanted.records and key != NORMAL and key.name != ROOT:
            yield f"{place} names the {key}, which prune would remove; list it too."


def _lost_defaults(wanted: Wanted) -> Iterator[str]:
    for key, fields in wanted.records.items():
        allowed, default = fields.get("QOS", ""), fields.get("DefaultQOS")
        if default and not is_relative(allowed) and default not in members(allowed):
            yield f"{wanted.places[key]}.DefaultQOS is {default!r}, which is not in its QOS ({allowed}); add it there."


class _Reading:
    def __init__(self) -> None:
        self.records: Records = {}
        self.places: Dict[Key, str] = {}
        self.spellings: Dict[str, str] = {}
        self.errors: List[str] = []

    def refuse(self, where: str, value: Any, expected: str) -> None:
        shown = repr(value)
        self.errors.append(f"{where} is {shown if len(shown) <= 80 else shown[:77] + '...'}; make it {expected}.")

    def fields(self, value: Any, kind: str, where: str) -> Dict[str, Any]:
        takes = _TAKES[kind]
        found: Dict[str, Any] = {}
        if not isinstance(value, dict):
            self.refuse(where, value, "a mapping, such as " + ("{name: x}" if kind else "{accounts: [], users: []}"))
            return found
        for written, item in value.items():
            folded, place = keys.folded(str(written)), f"{where}.{written}".lstrip(".")
            if folded not in takes:
                # Hints are slow, and only the first errors are shown.
                near = difflib.get_close_matches(folded, takes, 1, 0.7) if len(self.errors) < 50 else []
                known = ", ".join(sorted(key for key, __ in takes.values()))
                mend = f"did you mean {takes[near[0]][0]}?" if near else f"it takes {known}."
                self.errors.append(f"{where} has no key {written!r}; {mend}")
                continue
            key, read = takes[folded]
            if key in found:
                self.errors.append(f"{place} sets {key} a second time; keep one.")
            try:
                found[key] = read(item)
            except ValueError as expected:
                self.refuse(place, item, str(expected))
                found[key] = ""
        return found

    def entries(self, value: Any, kind: str, where: str) -> Iterator[Tuple[Dict[str, Any], str]]:
        """A bare name stands for {name: ...}."""
        if value is not None and not isinstance(value, (list, str)):
            self.refuse(where, value, "a list, with a dash before each item")
            return
        # A template that came to nothing must not have everything pruned.
        if isinstance(value, str) and not values.items(value, ""):
            self.refuse(where, value, "a list, or [] for none")
        for index, entry in enumerate(values.items(value, "") if isinstance(value, str) else value or []):
            place = f"{where}[{index}]"
            fields = self.fields(entry if isinstance(entry, dict) else {"name": entry}, kind, place)
            if "name" not in fields:
                self.errors.append(f"{place} lacks 'name'; add it.")
            elif fields["name"]:
                yield fields, place

    def take(self, kind: str, fields: Dict[str, Any], place: str) -> None:
        spelling = fields.pop("name")
        key = Key(kind, spelling.lower())
        for field in fields.keys() & keys.ACCOUNT_ITSELF.keys():
            fields[field] = fields[field] or key.name
        if key == Key(ACCOUNT, ROOT) and fields.pop("Parent", ROOT) != ROOT:
            self.errors.append(f"{place}: root has no parent; remove the key.")
        if kind == USER:
            self.spellings[key.name] = spelling
            own = {field: fields.pop(field) for field in keys.USER if field in fields}
            self._associate(key.name, own.get("DefaultAccount"), fields, place)
            fields = own
        self._add(key, fields, place)

    def _associate(self, user: str, default: Any, shared: Dict[str, Any], place: str) -> None:
        listed, accounts = shared.pop("accounts", None), set()
        if not listed and (shared or listed is not None):
            self.errors.append(f"{place} has no account, which a user and its limits need; add `accounts: [NAME]`.")
        for own, where in self.entries(listed, ASSOCIATION, place + ".accounts"):
            fields = {**shared, **own}
            account, partitions = fields.pop("name").lower(), fields.pop("Partition", "")
            accounts.add(account)
            for partition in partitions.split(","):
                self._add(Key(ASSOCIATION, user, account, partition), fields, where)
        if default and accounts and default not in accounts:
            self.refuse(
                place + ".DefaultAccount", default, "one of the user's accounts: " + ", ".join(sorted(accounts))
            )

    def _add(self, key: Key, fields: Fields, place: str) -> None:
        if key in self.records:
            self.errors.append(f"{place} lists the {key} again, after {self.places[key]}; keep one.")
        if len(self.records) >= MOST_RECORDS:
            raise AccountingError(f"{place} is past the limit of {MOST_RECORDS} QOS, accounts, users and associations.")
        self.records[key], self.places[key] = fields, place
