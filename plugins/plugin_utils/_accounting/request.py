"""What each call about accounts is told."""

import json

from ...module_utils._accounting.jobs import Partitions, qos_of_partition
from ...module_utils._accounting.steps import Request
from ...module_utils._layout import SLURM_CONF
from ...module_utils._versions import UNKNOWN_RELEASE
from .._changes import PARTITION, Meaning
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
        is_new=not surveys.has_accounting and not any(survey["services"]["slurmdbd"]["active"] for survey in databases),
        partitions=_partitions(files, surveys),
        is_running=bool(surveys.live_nodes),
        allowed=sorted(
            harm.removeprefix(STRANDED).lower() for harm in settings.consent.given if harm.startswith(STRANDED)
        ),
    )


def _partitions(files: ConfigFiles, surveys: Surveys) -> Partitions:
    """Those that name a QOS, in slurm.conf or in a file that it includes."""
    beside = surveys.memory["texts"] | {name: file.text for name, file in files.further.items()}
    partitions = Meaning.of(files.texts[SLURM_CONF], beside).records[PARTITION]
    return {name.lower(): named for name, keys in partitions.items() if (named := qos_of_partition(keys))}
