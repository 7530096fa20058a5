"""Read the variables of accounting, REST and configless mode."""

import re
from dataclasses import dataclass
from typing import Any

from . import _input, _lines
from ._entries import Overrides, overrides_of
from ._refusal import BadInput, Verdict

_OWN_SERVER = ("localhost", "127.0.0.1", "::1")
_LISTEN = r"([\w.-]+|\[[0-9A-Fa-f:]+\]):\d{1,5}"
# These keys of slurmdbd.conf follow from elsewhere.
_DERIVED = {"slurmuser": "slurm_user.name", "authtype": "slurm_config.AuthType"}


@dataclass(frozen=True)
class ControlPlane:
    # Less the password.
    slurmdbd: Overrides
    mariadb: dict[str, str | None]
    rest_listen: list[str]
    configless: bool

    @property
    def has_own_mariadb(self) -> bool:
        host = self.slurmdbd.get("storagehost")
        return host is None or host.value.lower() in _OWN_SERVER


def read_slurmdbd(value: Any) -> Overrides:
    if not isinstance(value, dict):
        raise BadInput("slurmdbd_config is no mapping; make it one, such as {PurgeJobAfter: 24months}.")
    if any(key.lower() == "include" for key in value):
        raise BadInput("slurmdbd_config takes no Include; put the keys themselves there.")
    public = {key: item for key, item in value.items() if key.lower() != "storagepass"}
    return overrides_of(public, "slurmdbd_config", "slurmdbd.conf")


def read_mariadb(value: Any) -> dict[str, str | None]:
    """MariaDB takes dashes and underscores alike."""
    options: dict[str, str | None] = {}
    for key, item in _input.mapping(value, "slurm_mariadb_config").items():
        where = f"slurm_mariadb_config.{key}"
        name = _input.text(key, where, r"[A-Za-z][\w-]*", "the name of an option of mariadbd").lower().replace("-", "_")
        word = ("OFF", "ON")[item] if isinstance(item, bool) else item
        options[name] = (
            None if word is None else _input.text(word, where, r'[^\x00-\x1f"\\]+', "one line of plain text")
        )
    return options


def read_rest(value: Any, verdict: Verdict) -> list[str]:
    def address(item: Any, where: str) -> str:
        found = _input.text(item, where, _LISTEN, 'an address and a port, such as "0.0.0.0:6820"')
        if int(found.rpartition(":")[2]) not in range(1024, 65536):
            raise BadInput(f"{where} is {found!r}; slurmrestd has no privilege, so choose a port from 1024 to 65535.")
        return found

    fields = _input.record(value, "slurm_rest", ["listen"])
    return _lines.each(fields.get("listen") or "127.0.0.1:6820", "slurm_rest.listen", address, verdict)


def check_database(plane: ControlPlane, hosts: list[str], config: Overrides, user: str, verdict: Verdict) -> None:
    if not hosts:
        if plane.slurmdbd or plane.mariadb:
            name = "slurmdbd_config" if plane.slurmdbd else "slurm_mariadb_config"
            verdict.errors.append(f"{name} is set, but no host is in slurm_database; add one, or remove the variable.")
        return
    if len(hosts) > (1 if plane.has_own_mariadb else 2):
        verdict.errors.append(
            f"The group slurm_database holds {', '.join(hosts)}. Keep one, or two (slurmdbd and its backup) that "
            "share an external database, named in slurmdbd_config.StorageHost."
        )
    auth = config.get("authtype")
    actual = {"slurmuser": user, "authtype": auth.value if auth else "auth/munge"}
    for key, variable in _DERIVED.items():
        if (entry := plane.slurmdbd.get(key)) and entry.value != actual[key]:
            verdict.errors.append(f"{entry.origin} is {entry.value!r}, but must be that of {variable}; remove it.")
    for key in ("logfile", "pidfile"):
        if (entry := plane.slurmdbd.get(key)) and not re.fullmatch(r"(/[\w.+@-]+){2,}", entry.value):
            verdict.errors.append(f"{entry.origin} is {entry.value!r}; make it an absolute path with no spaces.")
    kind = config.get("accountingstoragetype")
    if "accountingstoragetype" in config and not (kind and kind.value.endswith("slurmdbd")):
        verdict.errors.append(
            "slurm_config.AccountingStorageType turns accounting off, but slurm_database has a host; remove one."
        )
