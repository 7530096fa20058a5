"""A cluster's QOS, accounts, users and associations, and what follows from their places in the tree."""

from typing import Dict, Iterator, NamedTuple, Optional, Set

from .._words import abridged

QOS, ACCOUNT, USER, ASSOCIATION = "qos", "account", "user", "association"
ROOT = "root"


class Key(NamedTuple):
    """The name of an association is its user's."""

    kind: str
    name: str
    account: str = ""
    partition: str = ""

    def __str__(self) -> str:
        if self.kind != ASSOCIATION:
            return f"{'QOS' if self.kind == QOS else self.kind} {self.name}"
        return f"user {self.name} in {self.account}" + (f" on {self.partition}" if self.partition else "")


# Only a record's own values: never those that it inherits.
Fields = Dict[str, str]
Records = Dict[Key, Fields]
ROOT_KEYS = (Key(ACCOUNT, ROOT), Key(USER, ROOT), Key(ASSOCIATION, ROOT, ROOT))
NORMAL = Key(QOS, "normal")


class AccountingError(Exception):
    """Nothing has been changed; each argument is one reason, written for the administrator."""

    def __str__(self) -> str:
        return "\n".join(abridged(list(self.args)))


def members(text: str) -> Set[str]:
    return set(text.split(",")) - {""}


def joined(names: Set[str]) -> str:
    return ",".join(sorted(names))


def is_relative(qos_list: str) -> bool:
    """Whether a QOS list builds on the parent's, as an empty one does."""
    return qos_list[:1] in ("", "+", "-")


class Tree:
    def __init__(self, records: Records) -> None:
        self.records = records
        self._qos: Dict[Key, Set[str]] = {}

    def parent(self, key: Key) -> Optional[Key]:
        name = key.account or self.records[key].get("Parent")
        return Key(ACCOUNT, name) if name else None

    def lineage(self, key: Key) -> Iterator[Key]:
        """From an account or an association up to root."""
        step: Optional[Key] = key
        while step:
            yield step
            step = self.parent(step)

    def inherited(self, key: Key, field: str) -> str:
        return next(filter(None, (self.records[step].get(field) for step in self.lineage(key))), "")

    def qos(self, key: Key) -> Set[str]:
        """The QOS that an account or an association may use."""
        if key not in self._qos:
            own, parent = self.records[key].get("QOS", ""), self.parent(key)
            found = set(self.qos(parent)) if parent and is_relative(own) else set()
            for item in members(own):
                (found.discard if item[0] == "-" else found.add)(item.lstrip("+-"))
            self._qos[key] = found
        return self._qos[key]

    def association(self, user: str, account: str, partition: str) -> Optional[Key]:
        """The one that slurmctld finds for a job."""
        account = account or self.records.get(Key(USER, user), {}).get("DefaultAccount", "")
        keys = (Key(ASSOCIATION, user, account, partition), Key(ASSOCIATION, user, account))
        return next((key for key in keys if key in self.records), None)

    def default_qos(self, key: Key) -> str:
        allowed = self.qos(key)
        return self.inherited(key, "DefaultQOS") or (min(allowed) if len(allowed) == 1 else NORMAL.name)
