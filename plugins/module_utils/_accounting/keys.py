"""sacctmgr's keys. Each name here is taken by `set` and by `format`, from 22.05 to 26.05."""

import re
from typing import Dict

from . import values
from .values import Reader

_FLAGS = [
    *("DenyOnLimit", "EnforceUsageThreshold", "NoDecay", "NoReserve", "OverPartQOS", "PartitionMaxNodes"),
    *("PartitionMinNodes", "PartitionTimeLimit", "Relative", "RequiresReservation", "UsageFactorSafe"),
]
_SHARED: Dict[str, Reader] = {
    **dict.fromkeys(("GrpJobs", "GrpJobsAccrue", "GrpSubmitJobs", "MinPrioThresh"), values.count),
    **dict.fromkeys(("GrpTRES", "GrpTRESMins", "GrpTRESRunMins"), values.tres),
    **dict.fromkeys(("MaxTRESPerJob", "MaxTRESPerNode", "MaxTRESMinsPerJob"), values.tres),
    **dict.fromkeys(("GrpWall", "MaxWall"), values.wall_time),
}
QOS: Dict[str, Reader] = {
    **_SHARED,
    **dict.fromkeys(("MaxJobsPerUser", "MaxJobsAccruePerUser", "MaxSubmitJobsPerUser"), values.count),
    **dict.fromkeys(("MaxJobsPerAccount", "MaxJobsAccruePerAccount", "MaxSubmitJobsPerAccount"), values.count),
    **dict.fromkeys(("MaxTRESPerUser", "MaxTRESPerAccount", "MinTRESPerJob"), values.tres),
    **dict.fromkeys(("MaxTRESRunMinsPU", "MaxTRESRunMinsPA"), values.tres),
    **dict.fromkeys(("LimitFactor", "UsageThreshold"), values.factor),
    "UsageFactor": values.by_default(values.factor, "1"),
    "Priority": values.by_default(values.count, "0"),
    "GraceTime": values.by_default(values.grace_time, "0"),
    # slurmctld sets PartQOS itself.
    "Flags": values.choice(_FLAGS, several=True, partqos=""),
    "Preempt": values.names,
    "PreemptMode": values.by_default(
        values.choice(["cluster", "cancel", "gang", "requeue", "suspend", "within"], several=True, off="cluster"),
        "cluster",
    ),
    "PreemptExemptTime": values.exact_time,
    "Description": values.prose,
}
ASSOCIATION: Dict[str, Reader] = {
    **_SHARED,
    **dict.fromkeys(("MaxJobs", "MaxJobsAccrue", "MaxSubmitJobs", "Priority"), values.count),
    "MaxTRESRunMins": values.tres,
    "Fairshare": values.by_default(values.share, "1"),
    "DefaultQOS": values.optional_name,
    "QOS": values.qos_list,
}
# What an account or a user has apart from its associations.
ACCOUNT_ITSELF: Dict[str, Reader] = {"Organization": values.column, "Description": values.prose}
USER: Dict[str, Reader] = {
    "DefaultAccount": values.name,
    "AdminLevel": values.by_default(
        values.choice(["None", "Operator", "Administrator"], admin="Administrator", superuser="Administrator"), "None"
    ),
}
ACCOUNT: Dict[str, Reader] = {
    **ASSOCIATION,
    **ACCOUNT_ITSELF,
    "Parent": values.by_default(values.optional_name, "root"),
    "Coordinators": values.names,
}
TRES_KEYS = frozenset(key for key, read in {**QOS, **ASSOCIATION}.items() if read is values.tres)

_ALIASES = {
    "share": "fairshare",
    "shares": "fairshare",
    "qoslevel": "qos",
    "maxwalldurationpj": "maxwall",
    "maxwallpj": "maxwall",
    "maxtres": "maxtrespj",
    "maxtresmins": "maxtresminspj",
    "mintres": "mintrespj",
    "minpriothreshold": "minpriothresh",
    "maxsubmit": "maxsubmitjobs",
    "maxsubmitpu": "maxsubmitjobspu",
    "maxsubmitpa": "maxsubmitjobspa",
    "grpsubmit": "grpsubmitjobs",
    "parentname": "parent",
    "coordinator": "coordinators",
    "partitions": "partition",
    "account": "accounts",
}


def folded(key: str) -> str:
    """The same for every spelling of a key, such as MaxTRESPerUser and maxtrespu."""
    short = re.sub("per(job|node|user|account|acct)$", lambda match: "p" + match.group(1)[0], key.strip().lower())
    return _ALIASES.get(short, short)


def unset(read: Reader) -> str:
    """What a key holds when nobody has set it."""
    return "" if read is values.name else read(None)
