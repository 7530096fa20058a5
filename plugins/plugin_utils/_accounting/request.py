"""What each call about accounts is told."""

import json

from ...module_utils._accounting.jobs import Partitions, qos_of_partition
from ...module_utils._accounting.steps import Request
from ...module_utils._versions import UNKNOWN_RELEASE
from .._config_files import ConfigFiles, Site, config_files
from .._settings import Settings
from .._surveys import Surveys

STRANDED = "stranded_jobs:"


def request_for(settings: Settings, surveys: Surveys) -> Request:
    files = config_files(settings, Site(UNKNOWN_RELEASE, [], False, {}, []))
    databases = [surveys.of[host] for host in settings.orders["database"] if host in surveys.of]
    return Request(
        cluster=files.value("ClusterName") or "",
        accounting=json.loads(settings.accounting or "{}"),
        enforce=files.value("AccountingStorageEnforce") or "",
        partitions=_partitions(files),
        is_new=not surveys.has_accounting and not any(survey["services"]["slurmdbd"]["active"] for survey in databases),
        is_running=bool(surveys.live_nodes),
        allowed=sorted(
            harm.removeprefix(STRANDED).lower() for harm in settings.consent.given if harm.startswith(STRANDED)
        ),
    )


def _partitions(files: ConfigFiles) -> Partitions:
    """Those that name a QOS."""
    found: Partitions = {}
    template: dict[str, str] = {}
    for head, *entries in files.lines["slurm.conf"]:
        if head.key.lower() == "partitionname":
            keys = template | {entry.key.lower(): entry.value for entry in entries}
            if head.value.upper() == "DEFAULT":
                template = keys
            elif named := qos_of_partition(keys):
                found[head.value.lower()] = named
    return found
