"""Bring slurmdbd up on a database that works, with the cluster registered in it."""

import time
from typing import Any, Dict, List

from . import _systemd
from ._commands import HostError, Result, run
from ._database import Database, literal
from ._layout import SLURM_CONF

# slurmdbd may be making or checking its tables.
_ANSWER_SECONDS = 1800


def prepare(is_local: bool) -> None:
    """Before a slurmdbd that works is stopped."""
    database = Database.of()
    if is_local:
        database.provide()
    database.check_login()


def await_answer() -> None:
    deadline = time.monotonic() + _ANSWER_SECONDS
    while True:
        time.sleep(0.2)
        if not _systemd.is_active("slurmdbd"):
            raise HostError("slurmdbd died:")
        result = _sacctmgr("show", "cluster")
        if result.rc == 0:
            return
        # Waiting helps only while it is not listening yet.
        if "Connection refused" not in result.output or time.monotonic() > deadline:
            raise HostError(f"slurmdbd runs, but sacctmgr gets no answer: {result.output}")


def register(cluster: Dict[str, Any]) -> None:
    """Add the cluster, under the ID that its controllers have if they have run without this database."""
    name = cluster["name"]
    if not _sacctmgr("show", "cluster", name, "format=Cluster").stdout.strip():
        added = _sacctmgr("--immediate", "add", "cluster", name)
        # A running slurmctld may have been quicker.
        if added.rc != 0 and not _sacctmgr("show", "cluster", name, "format=Cluster").stdout.strip():
            raise HostError(f"the cluster {name} cannot be added to the database: {added.output}")
    if cluster["id"]:
        _align_id(name, int(cluster["id"]), cluster["addresses"])


def _align_id(name: str, ours: int, addresses: List[str]) -> None:
    """From 24.11 slurmctld stops if the two differ, and sacctmgr cannot set one."""
    database, where = Database.of(), f"WHERE name={literal(name)}"
    known, __, holder = database.sql(f"SELECT id, control_host FROM cluster_table {where};").strip().partition("\t")
    if known == str(ours):
        return
    if holder and holder not in addresses and not holder.startswith("127."):
        raise HostError(
            f"the database has another cluster named {name}, whose controller is {holder}. "
            "Give this one a database of its own with slurmdbd_config.StorageLoc."
        )
    database.sql(f"UPDATE cluster_table SET id={ours} {where};")


def _sacctmgr(*arguments: str) -> Result:
    return run(["sacctmgr", "--noheader", "--parsable2", *arguments], timeout=120, env={"SLURM_CONF": SLURM_CONF})
