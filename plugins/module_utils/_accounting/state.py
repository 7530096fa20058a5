"""Read what the database holds for one cluster."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Dict, FrozenSet, Iterator, List, Mapping, NamedTuple, Optional, Sequence

from .._commands import HostError, must
from . import keys
from .tree import ACCOUNT, ASSOCIATION, NORMAL, QOS, ROOT_KEYS, USER, Fields, Key, Records, joined, members
from .values import Reader

BUILT_IN_TRES = frozenset(("cpu", "mem", "energy", "node", "billing", "fs/disk", "vmem", "pages"))
# Free text comes last, as it may hold the separator.
_COLUMNS = {
    "qos": ["Name", *keys.QOS],
    "association": ["Account", "User", "Partition", "ParentName", *keys.ASSOCIATION],
    "account": ["Account", "Coordinators", *keys.ACCOUNT_ITSELF],
    "user": ["User", *keys.USER],
    "tres": ["Type", "Name"],
    "cluster": ["Cluster"],
}
_SEPARATOR = "|"


class State(NamedTuple):
    records: Records
    spellings: Dict[str, str]
    tres: FrozenSet[str]
    clusters: List[str]


def new_database(cluster: str) -> State:
    """What slurmdbd makes by itself."""
    root, user, association = ROOT_KEYS
    records: Records = {
        NORMAL: {},
        root: {"QOS": NORMAL.name},
        user: {"DefaultAccount": root.name, "AdminLevel": "Administrator"},
        association: {},
    }
    return State(records, {}, BUILT_IN_TRES, [cluster.lower()])


def read_state(cluster: str, env: Optional[Mapping[str, str]] = None, timeout: float = 300) -> State:
    """The listings are made side by side: on 22.05 most of their time is spent waiting."""
    conditions = {
        "association": [f"cluster={cluster}", "WOPLimits", "WithRawQOS"],
        "account": ["WithCoord"],
        "user": [f"cluster={cluster}"],
    }

    def listing(entity: str) -> str:
        argv = ["sacctmgr", "-nP", "show", entity, *conditions.get(entity, ()), "format=" + ",".join(_COLUMNS[entity])]
        return must(argv, timeout, env)

    with ThreadPoolExecutor(len(_COLUMNS)) as pool:
        return parse_state(dict(zip(_COLUMNS, pool.map(listing, _COLUMNS))))


def parse_state(listings: Dict[str, str]) -> State:
    rows = {entity: list(_rows(listings[entity], columns)) for entity, columns in _COLUMNS.items()}
    records = {Key(QOS, row["Name"].lower()): _fields(row, keys.QOS) for row in rows["qos"]}
    for row in rows["association"]:
        account, fields = row["Account"].lower(), _fields(row, keys.ASSOCIATION)
        if row["User"]:
            records[Key(ASSOCIATION, row["User"].lower(), account, row["Partition"].lower())] = fields
        else:
            records[Key(ACCOUNT, account)] = dict(fields, Parent=row["ParentName"].lower())
    # Accounts and users are shared by the database's clusters. Those with no association here are not ours.
    coordinators = {row["Account"].lower(): members(row["Coordinators"].lower()) for row in rows["account"]}
    for row in rows["account"]:
        key = Key(ACCOUNT, row["Account"].lower())
        if key in records:
            own = coordinators[key.name] - coordinators.get(records[key]["Parent"], set())
            records[key].update(_fields(row, keys.ACCOUNT_ITSELF), Coordinators=joined(own))
    associated = {key.name for key in records if key.kind == ASSOCIATION}
    users = {row["User"].lower(): row for row in rows["user"] if row["User"].lower() in associated}
    records.update({Key(USER, name): _fields(row, keys.USER) for name, row in users.items()})
    return State(
        records,
        {name: row["User"] for name, row in users.items()},
        frozenset(f"{row['Type']}/{row['Name']}".rstrip("/").lower() for row in rows["tres"]),
        [row["Cluster"].lower() for row in rows["cluster"]],
    )


def _rows(listing: str, columns: Sequence[str]) -> Iterator[Dict[str, str]]:
    for line in filter(None, listing.split("\n")):
        cells = line.split(_SEPARATOR, len(columns) - 1)
        if len(cells) == len(columns):
            yield dict(zip(columns, cells))
        # Someone else's description may go on for several lines.
        elif columns[-1] != "Description":
            raise HostError(f"sacctmgr printed a line that lacks some of {','.join(columns)}: {line}")


def _fields(row: Dict[str, str], table: Dict[str, Reader]) -> Fields:
    return {key: _understood(read, row[key]) for key, read in table.items() if row[key]}


@lru_cache(maxsize=4096)
def _understood(read: Reader, cell: str) -> str:
    # What we would not have written, such as a flag of a later release, still has to be told from what we would.
    with contextlib.suppress(ValueError):
        return read(cell)
    return cell
