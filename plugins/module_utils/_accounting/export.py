"""The live state as a value of `slurm_accounting`: `export(read_state(cluster))`."""

from typing import Any, Dict, List

from . import keys
from .state import State
from .tree import ACCOUNT, ASSOCIATION, NORMAL, QOS, ROOT, USER, Fields, Key, Tree
from .values import Reader

_LISTS = ("QOS", "Preempt", "Flags", "Coordinators")
_AS_CREATED = {
    NORMAL: {"Description": "normal qos default"},
    Key(ACCOUNT, ROOT): {"Description": "default root account", "QOS": NORMAL.name},
    Key(USER, ROOT): {"AdminLevel": "Administrator"},
}


def export(state: State) -> Dict[str, List[Dict[str, Any]]]:
    """Leaves out what Slurm sets by itself. Applied to the same database, the result changes nothing."""
    tree, ordered = Tree(state.records), sorted(state.records)

    def entry(key: Key, table: Dict[str, Reader]) -> Dict[str, Any]:
        defaults = {**dict.fromkeys(keys.ACCOUNT_ITSELF, key.name), **_AS_CREATED.get(key, {})}
        fields = {field: value for field, value in state.records[key].items() if value != defaults.get(field)}
        return {"name": key.name, **_stated(fields, table)}

    associations: Dict[str, List[Any]] = {}
    for key in (key for key in ordered if key.kind == ASSOCIATION):
        own = {
            **({"Partition": key.partition} if key.partition else {}),
            **_stated(state.records[key], keys.ASSOCIATION),
        }
        associations.setdefault(key.name, []).append({"name": key.account, **own} if own else key.account)
    users = [
        dict(entry(key, keys.USER), name=state.spellings.get(key.name, key.name), accounts=associations[key.name])
        for key in ordered
        if key.kind == USER
    ]
    for user in users:
        if user["accounts"] == [user.get("DefaultAccount")]:
            del user["DefaultAccount"]
    accounts = sorted((key for key in ordered if key.kind == ACCOUNT), key=lambda key: list(tree.lineage(key))[::-1])
    found = {
        "qos": [entry(key, keys.QOS) for key in ordered if key.kind == QOS],
        "accounts": [entry(key, keys.ACCOUNT) for key in accounts],
        "users": users,
    }
    built_in = {"qos": {"name": NORMAL.name}, "accounts": {"name": ROOT}, "users": {"name": ROOT, "accounts": [ROOT]}}
    return {section: [item for item in items if item != built_in[section]] for section, items in found.items()}


def _stated(fields: Fields, table: Dict[str, Reader]) -> Dict[str, Any]:
    return {
        field: value.split(",")
        if field in _LISTS
        else int(value)
        if value.isdecimal() and field not in keys.ACCOUNT_ITSELF
        else value
        for field, value in sorted(fields.items())
        if value and value != keys.unset(table[field])
    }
