"""What accounting, REST, auth/slurm and configless mode put into slurm.conf and slurmdbd.conf."""

from typing import NamedTuple

from ..module_utils._database import DEFAULT_NAME
from ..module_utils._layout import CONFIG_FOLDER, DATABASE_PASSWORD, SECRETS
from ._entries import Entries, Entry, Overrides, entries_of, merged, with_flags
from ._secrets import PASSWORD
from ._settings import Settings

_GROUP = "the group slurm_database"
SLURMDBD_DEFAULTS = {
    "LogFile": "/var/log/slurm/slurmdbd.log",
    "PidFile": "/run/slurmdbd/slurmdbd.pid",
    "StorageType": "accounting_storage/mysql",
    "StorageHost": "localhost",
    "StorageLoc": DEFAULT_NAME,
    "StorageUser": "slurm",
}


class Server(NamedTuple):
    """A controller or a database host, as the other hosts find it."""

    hostname: str
    address: str | None = None

    def __str__(self) -> str:
        """As SlurmctldHost takes it."""
        return self.hostname + (f"({self.address})" if self.address else "")

    @property
    def reached_at(self) -> str:
        return self.address or self.hostname


def secrets_needed(settings: Settings) -> list[str]:
    stated = settings.config.single
    auth = _value(stated, "authtype") or "auth/munge"
    kinds = " ".join([auth, _value(stated, "credtype"), _value(stated, "authalttypes")])
    has_own_jwt = any(word in _value(stated, "authaltparameters").lower() for word in ("jwt_key=", "jwks="))
    needed = {
        "munge_key": "munge" in kinds,
        "auth_key": "/slurm" in kinds,
        "jwt_key": (bool(settings.having("rest")) or "jwt_key" in settings.supplied_keys) and not has_own_jwt,
        PASSWORD: bool(settings.having("database")),
    }
    return [name for name in SECRETS if needed[name]]


def uses_jwt(settings: Settings) -> bool:
    return _turns_jwt_on(settings) or "jwt" in _value(settings.config.single, "authalttypes")


def control_defaults(settings: Settings, databases: list[Server]) -> Entries:
    defaults: Entries = {}
    if databases:
        hosts = dict(zip(("AccountingStorageHost", "AccountingStorageBackupHost"), databases, strict=False))
        keys = {"AccountingStorageType": "accounting_storage/slurmdbd"} | {
            key: server.reached_at for key, server in hosts.items()
        }
        if port := _value(settings.control.slurmdbd, "dbdport"):
            keys["AccountingStoragePort"] = port
        defaults |= entries_of(keys, _GROUP)
    if _value(settings.config.single, "authtype") == "auth/slurm":
        defaults |= entries_of({"CredType": "cred/slurm"}, "slurm_config.AuthType")
    if settings.control.configless:
        # Slurm would look in its cache, and serves no file that an include pattern names.
        defaults |= entries_of({"PlugStackConfig": CONFIG_FOLDER + "/plugstack.conf"}, "slurm_configless")
    return defaults


def control_flags(settings: Settings, keys: Entries) -> Entries:
    """Lists of the user's, with the flags that these features need."""
    flagged = _jwt_flags(settings, keys)
    if settings.control.configless:
        key = "SlurmctldParameters"
        flagged[key.lower()] = with_flags(keys.get(key.lower()), key, ["enable_configless"], "slurm_configless")
    return flagged


def slurmdbd_lines(settings: Settings, databases: list[Server], cluster: Entries) -> list[list[Entry]]:
    if not databases:
        return []
    first, *backups = databases
    hosts = {"DbdHost": first.hostname, "DbdAddr": first.address, "DbdBackupHost": backups and backups[0].hostname}
    shared = ("slurmuser", "authtype", "authinfo", "authalttypes", "authaltparameters", "plugindir", "privatedata")
    keys = merged(
        entries_of(SLURMDBD_DEFAULTS, "the default"),
        entries_of({key: value for key, value in hosts.items() if value}, _GROUP),
        {key: cluster[key] for key in shared if key in cluster},
        settings.control.slurmdbd,
    )
    keys |= _jwt_flags(settings, keys)
    return [*([entry] for __, entry in sorted(keys.items())), [Entry("Include", DATABASE_PASSWORD, _GROUP)]]


def _turns_jwt_on(settings: Settings) -> bool:
    return bool(settings.having("rest")) or "jwt_key" in secrets_needed(settings)


def _jwt_flags(settings: Settings, keys: Entries) -> Entries:
    wanted = {"AuthAltTypes": "auth/jwt"} if _turns_jwt_on(settings) else {}
    if "jwt_key" in secrets_needed(settings) and "jwt_key=" not in _value(dict(keys), "authaltparameters").lower():
        wanted["AuthAltParameters"] = "jwt_key=" + SECRETS["jwt_key"]
    return {
        key.lower(): with_flags(keys.get(key.lower()), key, [flag], "the group slurm_rest")
        for key, flag in wanted.items()
    }


def _value(keys: Overrides, key: str) -> str:
    return entry.value if (entry := keys.get(key)) else ""
