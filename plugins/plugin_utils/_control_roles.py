"""What the roles of the control plane are told of the cluster."""

from typing import Any

from ..module_utils._client import address_of
from ..module_utils._layout import digest
from ..module_utils._platforms import MARIADB_CONFIG
from ..module_utils._versions import traits
from ._config_files import ConfigFiles
from ._control_keys import secrets_needed, uses_jwt
from ._settings import Settings
from ._surveys import Surveys

# SchedMD advises between 5% and 50% of the memory, and at least this where the host has it.
_ADVISED_POOL_MB = 4096
_LARGEST_LOG_MB = 1024


def control_for_roles(settings: Settings, surveys: Surveys, files: ConfigFiles, release: str) -> dict[str, Any]:
    controllers = files.controllers
    port = (files.value("SlurmctldPort") or "6817").partition("-")[0]
    addresses = [address_of(host) for host in controllers]
    servers = ",".join(f"[{address}]:{port}" if ":" in address else f"{address}:{port}" for address in addresses)
    has_slurmdbd = "slurmdbd" in (files.value("AccountingStorageType") or "")
    has_failover = len(settings.having("controller")) > 1
    served = "".join(text for path, text in sorted(files.texts.items()) if not path.endswith("slurmdbd.conf"))
    return {
        "name": (files.value("ClusterName") or "").lower(),
        "secrets": secrets_needed(settings),
        "uses_jwt": uses_jwt(settings),
        "generation": digest(served.encode()) + "\n" if has_failover else "",
        "conf_server": servers if settings.control.configless else "",
        "tells_systemd": traits(release).reexecutes,
        "rest_listen": settings.control.rest_listen,
        "rest_api": "" if has_slurmdbd else traits(release).rest_api_without_database or "",
        "slurmdbd_log": files.value("LogFile", "slurmdbd.conf") or "",
        "mariadb": _mariadb(settings, surveys),
    }


def mariadb_options(memory: int, stated: dict[str, str | None]) -> dict[str, str]:
    # Powers of two, so that a new kernel's few megabytes restart nothing.
    quarter = 1 << max(memory // 4, 128).bit_length() - 1
    pool = min(quarter, max(_ADVISED_POOL_MB, quarter // 2))
    options = {
        "bind_address": "127.0.0.1",
        "innodb_buffer_pool_size": f"{pool}M",
        "innodb_log_file_size": f"{min(pool // 4, _LARGEST_LOG_MB)}M",
        "innodb_lock_wait_timeout": "900",
        "max_allowed_packet": "16M",
        # Only MariaDB 11.6.2 and later need this, or know it.
        "loose_innodb_snapshot_isolation": "OFF",
    } | stated
    return {name: value for name, value in options.items() if value is not None}


def _mariadb(settings: Settings, surveys: Surveys) -> dict[str, Any] | None:
    for host in settings.having("mariadb"):
        if survey := surveys.of.get(host.name):
            options = mariadb_options(survey["database"]["memory"], settings.control.mariadb)
            return {"path": MARIADB_CONFIG[survey["family"]], "options": options}
    return None
