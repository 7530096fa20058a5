"""The fewest sacctmgr commands that make a list of changes."""

from typing import Dict, Iterable, Iterator, List, NamedTuple, Set, Tuple

from . import keys, values
from .changes import ADD, CHANGE, REMOVE, Change
from .tree import ACCOUNT, ASSOCIATION, QOS, ROOT, USER, Fields, Key, Records, Tree, is_relative, joined, members

_NAMES_PER_COMMAND = 500
_CLEARED_BY_NOTHING = ("QOS", "Preempt")
Words = Tuple[str, ...]


class Command(NamedTuple):
    words: Words
    # For `load`, the text of its file.
    file: str = ""


class Writer(NamedTuple):
    cluster: str
    spellings: Dict[str, str]
    # Whether other clusters use the same accounts.
    is_shared: bool

    def commands(self, changes: List[Change], before: Records, after: Records) -> Iterator[Command]:
        """In an order in which each finds what it names. Of changes, only wider QOS lists come with additions."""
        added, changed, removed = ([item for item in changes if item.action == act] for act in (ADD, CHANGE, REMOVE))
        tree = Tree(after)
        yield from self._add_qos(added)
        # A QOS cannot preempt one that does not exist yet.
        preempting = [Change(CHANGE, item.key, {}, item.new) for item in added]
        yield from self._modify(preempting, before, {"Preempt"})
        others = {field for change in changed for field in change.new} - {"QOS", "Parent", "Coordinators"}
        # Parents first: an account cannot go below what is still its own child.
        moved = [change for change in changed if "Parent" in change.new]
        for change in sorted(moved, key=lambda change: len(list(tree.lineage(change.key)))):
            yield from self._modify([change], before, {"Parent"})
        for table in (keys.USER, keys.ACCOUNT_ITSELF):
            yield from self._modify(changed, before, others & table.keys())
        yield from self._modify(changed, before, others - keys.USER.keys() - keys.ACCOUNT_ITSELF.keys())
        yield from self._modify(changed, before, {"QOS"})
        yield from self._load([change for change in added if change.key.kind != QOS], tree)
        yield from self._coordinators(added + changed)
        yield from self._remove({change.key for change in removed}, before)

    def detour(self, changes: List[Change], before: Records) -> Iterator[Command]:
        """24.11 refuses to remove one of a user's several associations in the default account.

        So for a moment the default is one in root that takes no jobs, which the next prune would clear away.
        """
        gone, here = {change.key for change in changes if change.action == REMOVE}, f"cluster={self.cluster}"
        groups: Dict[Tuple[str, str], List[str]] = {}
        for key in gone:
            is_default = key.account == before.get(Key(USER, key.name), {}).get("DefaultAccount")
            if is_default and Key(USER, key.name) not in gone and Key(ASSOCIATION, key.name, ROOT) not in before:
                groups.setdefault((key.account, key.partition), []).append(key.name)
        for (account, partition), users in sorted(groups.items()):
            for chunk in self._names(USER, users):
                where = (USER, "where", chunk, here)
                yield Command(("add", USER, chunk, here, f"account={ROOT}", "MaxSubmitJobs=0"))
                yield Command(("modify", *where, "set", f"DefaultAccount={ROOT}"))
                yield Command(("delete", *where, f"account={account}", f'partition="{partition}"'))
                yield Command(("modify", *where, "set", f"DefaultAccount={account}"))
                yield Command(("delete", *where, f"account={ROOT}"))

    def _add_qos(self, added: List[Change]) -> Iterator[Command]:
        groups: Dict[Words, List[str]] = {}
        for change in added:
            if change.key.kind == QOS:
                words = tuple(_setting(field, "", value) for field, value in change.new.items() if field != "Preempt")
                groups.setdefault(words, []).append(change.key.name)
        for words, names in groups.items():
            yield from (Command(("add", "qos", chunk, *words)) for chunk in self._names(QOS, names))

    def _load(self, added: List[Change], tree: Tree) -> Iterator[Command]:
        """One transaction, however many records, each with its own limits. It leaves the rest of the tree alone."""
        users = {change.key.name: change.new for change in added if change.key.kind == USER}
        placed = [change for change in added if change.key.kind != USER]
        # Accounts from the top down; then each user's default association before the others.
        placed.sort(
            key=lambda change: (
                (0, len(list(tree.lineage(change.key))), "")
                if change.key.kind == ACCOUNT
                else (1, users.get(change.key.name, {}).get("DefaultAccount") != change.key.account, change.key.account)
            )
        )
        lines, parent = [f"Cluster - '{self.cluster}'"], None
        for __, key, _old, new in placed:
            fields = {field: value for field, value in new.items() if field not in ("Parent", "Coordinators")}
            if parent != (key.account or new.get("Parent", ROOT)):
                parent = key.account or new.get("Parent", ROOT)
                lines.append(f"Parent - '{parent}'")
            head = f"Account - '{key.name}'"
            if key.kind == ASSOCIATION:
                head = f"User - '{self.spellings.get(key.name, key.name)}'"
                fields.update(users.get(key.name, {}), Partition=key.partition)
            line = ":".join([head, *(f"{field}='{value}'" for field, value in fields.items() if value)])
            lines.append(line.replace("#", "\\#"))
        if placed:
            yield Command(("load",), "\n".join(lines) + "\n")

    def _modify(self, changes: List[Change], before: Records, fields: Set[str]) -> Iterator[Command]:
        groups: Dict[Tuple[str, str, Tuple[Words, ...]], List[Key]] = {}
        for __, key, old, new in changes:
            chosen = {field: value for field, value in new.items() if field in fields}
            if chosen:
                groups.setdefault((key.kind, key.partition, _steps(old, chosen, before.get(key, {}))), []).append(key)
        accounts = _accounts_of_users(before) if any(kind == ASSOCIATION for kind, *__ in groups) else {}
        for (kind, __, steps), group in groups.items():
            for where in self._conditions(group, accounts):
                for words in steps:
                    yield Command(("modify", USER if kind == ASSOCIATION else kind, "where", *where, "set", *words))

    def _coordinators(self, changes: List[Change]) -> Iterator[Command]:
        groups: Dict[Tuple[str, str], List[str]] = {}
        for change in changes:
            old, new = (members(fields.get("Coordinators", "")) for fields in (change.old, change.new))
            for verb, names in (("add", new - old), ("delete", old - new)):
                for chunk in self._names(USER, names):
                    groups.setdefault((verb, chunk), []).append(change.key.name)
        for (verb, chunk), accounts in sorted(groups.items(), reverse=True):
            yield Command((verb, "coordinator", chunk, "account=" + ",".join(accounts)))

    def _remove(self, gone: Set[Key], before: Records) -> Iterator[Command]:
        here, tree = f"cluster={self.cluster}", Tree(before)
        # slurmdbd removes a default association only with all the user's others.
        for chunk in self._names(USER, (key.name for key in gone if key.kind == USER)):
            yield Command(("delete", USER, "where", chunk, here))
        partitions: Dict[str, List[Key]] = {}
        for key in sorted(gone):
            if key.kind == ASSOCIATION and Key(USER, key.name) not in gone:
                partitions.setdefault(key.partition, []).append(key)
        accounts = _accounts_of_users(before) if partitions else {}
        for group in partitions.values():
            yield from (Command(("delete", USER, "where", *where)) for where in self._conditions(group, accounts))
        levels: Dict[int, List[str]] = {}
        for key in gone:
            if key.kind == ACCOUNT:
                levels.setdefault(len(list(tree.lineage(key))), []).append(key.name)
        for __, names in sorted(levels.items(), reverse=True):
            for chunk in self._names(ACCOUNT, names):
                yield Command(("delete", ACCOUNT, "where", chunk, *([here] if self.is_shared else [])))
        for chunk in self._names(QOS, (key.name for key in gone if key.kind == QOS)):
            yield Command(("delete", QOS, "where", chunk))

    def _conditions(self, group: List[Key], accounts: Dict[Tuple[str, str], Set[str]]) -> Iterator[Words]:
        """Conditions that match these records, which are of one kind and partition, and no others."""
        kind, __, __, partition = group[0]
        here = () if kind == QOS else (f"cluster={self.cluster}",)
        if kind != ASSOCIATION:
            yield from ((chunk, *here) for chunk in self._names(kind, (key.name for key in group)))
            return
        chosen = _accounts_of_users(group)
        every = {key.account for key in group}
        batches: Dict[str, List[str]] = {}
        for (user, __), own in chosen.items():
            is_exact = len(every) <= _NAMES_PER_COMMAND and accounts[user, partition] & every == own
            batches.setdefault("" if is_exact else joined(own), []).append(user)
        for listed, users in batches.items():
            for chunk in self._names(USER, users):
                yield (chunk, *here, f"account={listed or joined(every)}", f'partition="{partition}"')

    def _names(self, kind: str, names: Iterable[str]) -> Iterator[str]:
        ordered = sorted(self.spellings.get(name, name) if kind == USER else name for name in names)
        for start in range(0, len(ordered), _NAMES_PER_COMMAND):
            yield "name=" + ",".join(ordered[start : start + _NAMES_PER_COMMAND])


def _accounts_of_users(records: Iterable[Key]) -> Dict[Tuple[str, str], Set[str]]:
    found: Dict[Tuple[str, str], Set[str]] = {}
    for key in records:
        if key.kind == ASSOCIATION:
            found.setdefault((key.name, key.partition), set()).add(key.account)
    return found


def _steps(old: Fields, new: Fields, record: Fields) -> Tuple[Words, ...]:
    """What follows `set`, in each of the commands that a change takes."""
    had, wanted = old.get("QOS", ""), new.get("QOS", "")
    if wanted and is_relative(wanted) and had and not (is_relative(had) and members(had) < members(wanted)):
        # sacctmgr merges a relative list into the present one, so that goes first, with the default that needs it.
        default = record.get("DefaultQOS")
        return (
            (("QOS=", "DefaultQOS=-1"), (f"QOS={wanted}", f"DefaultQOS={default}"))
            if default
            else (("QOS=",), (f"QOS={wanted}",))
        )
    return (tuple(_setting(field, old.get(field, ""), value) for field, value in new.items()),)


def _setting(field: str, old: str, new: str) -> str:
    if field in keys.TRES_KEYS:
        new = values.tres_text({**dict.fromkeys(values.amounts(old), -1), **values.amounts(new)})
    elif field == "QOS" and is_relative(new):
        new = joined(members(new) - members(old))
    return f"{field}={new or ('' if field in _CLEARED_BY_NOTHING else -1)}"
