"""What the database is to hold: in the end, and midway, when only the additions have been made."""

from typing import Dict, FrozenSet, Iterator, List

from . import keys, values
from .state import State
from .tree import (
    ACCOUNT,
    ASSOCIATION,
    NORMAL,
    QOS,
    ROOT,
    ROOT_KEYS,
    USER,
    AccountingError,
    Fields,
    Key,
    Records,
    Tree,
    is_relative,
    joined,
    members,
)
from .wanted import Wanted, loops, references


def final(state: State, wanted: Wanted) -> Records:
    """Raises AccountingError where the variable and the database do not add up."""
    records = {key: dict(fields) for key, fields in state.records.items()}
    for key, fields in wanted.records.items():
        records.setdefault(key, {"Parent": ROOT} if key.kind == ACCOUNT else {}).update(fields)
    _refuse(
        [
            f"{place} names the {key}, which is neither listed nor in the database; add it."
            for place, key in references(wanted)
            if key not in records
        ]
        or list(loops(records, wanted.places))
    )
    _prune(records, state, wanted)
    _refuse([*_choose_default_accounts(records, wanted), *_orphans(records, wanted)])
    _drop_inherited_coordinators(Tree(records), wanted)
    _refuse(list(_lost_default_qos(Tree(state.records), Tree(records), wanted)))
    return records


def midway(state: State, target: Records) -> Records:
    """New records, and wider QOS lists. Nothing that exists loses anything, so no job can suffer."""
    records = dict(state.records)
    records.update({key: _possible(fields, state) for key, fields in target.items() if key not in records})
    before, after = Tree(state.records), Tree(target)
    for key, fields in state.records.items():
        own = fields.get("QOS", "")
        if key in target and target[key].get("QOS", "") != own:
            # To lift a "-name", the whole list must be set again, which is left for the end.
            gained = {name for name in after.qos(key) - before.qos(key) if "-" + name not in members(own)}
            sign = "+" if is_relative(own) else ""
            records[key] = dict(fields, QOS=joined(members(own) | {sign + name for name in gained}))
    return records


def unknown_tres(wanted: Wanted, known: FrozenSet[str]) -> Dict[str, str]:
    """Each TRES that the database lacks, with what to say of it."""
    return {
        kind: f"{wanted.places[key]}.{field} limits {kind}, which the cluster does not track; "
        "add it to AccountingStorageTRES."
        for key, fields in wanted.records.items()
        for field in sorted(fields.keys() & keys.TRES_KEYS)
        for kind in values.amounts(fields[field])
        if kind not in known
    }


def _refuse(errors: List[str]) -> None:
    if errors:
        raise AccountingError(*dict.fromkeys(errors))


def _possible(fields: Fields, state: State) -> Fields:
    """A TRES reaches the database when slurmctld starts with it, so its limits wait."""
    waiting = {
        field: values.tres_text({kind: n for kind, n in values.amounts(fields[field]).items() if kind in state.tres})
        for field in fields.keys() & keys.TRES_KEYS
    }
    return {**fields, **waiting}


def _prune(records: Records, state: State, wanted: Wanted) -> None:
    unlisted = records.keys() - wanted.records.keys() - {NORMAL, *ROOT_KEYS}
    gone = {key for key in unlisted if key.kind in wanted.pruned}
    placed = {key.name for key in wanted.records if key.kind == ASSOCIATION} if USER in wanted.pruned else set()
    gone |= {
        key
        for key in unlisted
        if key.kind == ASSOCIATION and (key.name in placed or {Key(USER, key.name), Key(ACCOUNT, key.account)} & gone)
    }
    remaining = {key.name for key in records if key.kind == ASSOCIATION and key not in gone}
    gone |= {key for key in unlisted if key.kind == USER and key.name not in remaining}
    gone_qos, gone_users = ({key.name for key in gone if key.kind == kind} for kind in (QOS, USER))
    if gone_qos and state.clusters[1:]:
        raise AccountingError(
            f"prune would remove the QOS {joined(gone_qos)}, but the clusters {', '.join(state.clusters)} share their "
            "QOS, and only this one's jobs can be seen. List them by name, or remove them with sacctmgr."
        )
    for key in gone:
        del records[key]
    for fields in records.values():
        for field, names in (("QOS", gone_qos), ("Preempt", gone_qos), ("Coordinators", gone_users)):
            if names and fields.get(field):
                fields[field] = joined({item for item in members(fields[field]) if item.lstrip("+-") not in names})


def _choose_default_accounts(records: Records, wanted: Wanted) -> Iterator[str]:
    """A user who has no default, or loses it, gets the first account listed."""
    accounts: Dict[str, List[str]] = {}
    for key in (*wanted.records, *records):
        if key.kind == ASSOCIATION:
            accounts.setdefault(key.name, []).append(key.account)
    for key, fields in records.items():
        if key.kind != USER or fields.get("DefaultAccount") in accounts.get(key.name, ()):
            continue
        if key.name not in accounts or "DefaultAccount" in wanted.records.get(key, {}):
            account = fields["DefaultAccount"] if key.name in accounts else "any account"
            yield f"{wanted.places[key]}: {key.name} would not be in {account}; list it under `accounts`."
        elif key in wanted.records or fields.get("DefaultAccount"):
            fields["DefaultAccount"] = accounts[key.name][0]


def _orphans(records: Records, wanted: Wanted) -> Iterator[str]:
    for key, fields in records.items():
        for field, kind in (("Parent", ACCOUNT), ("DefaultQOS", QOS)):
            if fields.get(field) and kind in wanted.pruned and Key(kind, fields[field]) not in records:
                yield (
                    f"prune would remove the {Key(kind, fields[field])}, which is the {field} of the {key}; "
                    f"list it, or set another {field}."
                )


def _drop_inherited_coordinators(tree: Tree, wanted: Wanted) -> None:
    """Whoever coordinates an account does so for all below it, and sacctmgr does not tell the two apart."""
    for key, fields in wanted.records.items():
        if fields.get("Coordinators"):
            above = ",".join(tree.records[step].get("Coordinators", "") for step in list(tree.lineage(key))[1:])
            tree.records[key]["Coordinators"] = joined(members(fields["Coordinators"]) - members(above))


def _lost_default_qos(before: Tree, after: Tree, wanted: Wanted) -> Iterator[str]:
    def lacks(tree: Tree, key: Key) -> bool:
        return key in tree.records and tree.inherited(key, "DefaultQOS") not in {"", *tree.qos(key)}

    for key in after.records:
        if key.kind in (ACCOUNT, ASSOCIATION) and lacks(after, key) and not lacks(before, key):
            place = next(filter(None, map(wanted.places.get, after.lineage(key))), "prune")
            yield (
                f"{place}: the {key} would have the DefaultQOS {after.inherited(key, 'DefaultQOS')}, but may use only "
                f"{joined(after.qos(key)) or 'none'}; set its QOS or its DefaultQOS."
            )
