"""Settings that are required, and settings that must go together or cannot."""

import re
from typing import Iterator, List, Optional, Set

from .model import Document, Finding, Setting
from .values import BUILT_IN_TRES, TRUE, integer, seconds

_CONSUMABLES = ("cr_cpu", "cr_cpu_memory", "cr_core", "cr_core_memory", "cr_socket", "cr_socket_memory")
_PREEMPTIONS = ("off", "cluster", "cancel", "requeue", "on", "suspend")
_SLURMDBD = "AccountingStorageType=accounting_storage/slurmdbd"
_MAX_JOB_ID = 0x03FFFFFF


def check_slurm_conf(conf: Document) -> Iterator[Finding]:
    yield from _single_settings(conf)
    # An include that could not be read may hold the setting that seems to be missing.
    if not conf.unread:
        for check in (_required, _controllers, _selection, _preemption, _prolog_flags, _accounting, _companions):
            yield from check(conf)


def check_slurmdbd_conf(dbd: Document) -> Iterator[Finding]:
    storage = dbd.whole_file("StorageType")
    if storage.value == "accounting_storage/slurmdbd":
        yield storage.error("bad-value", f"{storage} is for slurm.conf; give accounting_storage/mysql")
    if not dbd.unread:
        if not storage.line:
            yield storage.error("missing-key", "StorageType is required; add StorageType=accounting_storage/mysql")
        if "DbdHost" not in dbd.settings:
            yield dbd.whole_file("DbdHost").warning("missing-key", "DbdHost is missing, so localhost is used; add it")


def check_cgroup_conf(cgroup: Document, conf: Optional[Document]) -> Iterator[Finding]:
    if conf is None or conf.unread:
        return
    if cgroup.value("CgroupPlugin") == "disabled":
        for key in ("ProctrackType", "TaskPlugin", "JobAcctGatherType"):
            if "cgroup" in conf.value(key, "proctrack/cgroup" if key == "ProctrackType" else ""):
                mend = f"give {key} a plugin that needs no cgroups, or remove CgroupPlugin"
                yield cgroup.settings["CgroupPlugin"].error(
                    "conflict", f"CgroupPlugin=disabled, but {key} uses cgroups; {mend}"
                )
    constraints = [s for key, s in cgroup.settings.items() if key.startswith("Constrain") and s.value.lower() in TRUE]
    if "cgroup" not in conf.value("TaskPlugin"):
        for setting in constraints[:1]:
            yield setting.warning("no-effect", f"{setting} has no effect; add task/cgroup to TaskPlugin in slurm.conf")
    elif "overmemorykill" in conf.words("JobAcctGatherParams"):
        for setting in constraints:
            if setting.key in ("ConstrainRAMSpace", "ConstrainSwapSpace"):
                yield _conflict(setting, "JobAcctGatherParams=OverMemoryKill")


def _conflict(setting: Setting, other: str) -> Finding:
    return setting.error("conflict", f"{setting} cannot go with {other}; change one of them")


def _needs(setting: Setting, other: str) -> Finding:
    return setting.error("conflict", f"{setting} needs {other}; set that too, or remove this")


def _single_settings(conf: Document) -> Iterator[Finding]:
    at = conf.whole_file
    if "FastSchedule" in conf.settings:
        message = f"{at('FastSchedule')} is obsolete; remove it (SlurmdParameters=config_overrides replaces 2)"
        ignored = integer(conf.value("FastSchedule")) == 1
        yield (
            at("FastSchedule").warning("obsolete-key", message)
            if ignored
            else at("FastSchedule").error("removed-key", message)
        )
    if any(word.startswith("max_job_bf=") for word in conf.words("SchedulerParameters")):
        yield at("SchedulerParameters").error("removed-flag", "Slurm refuses max_job_bf; use bf_max_job_test")
    if "mysql" in conf.value("AccountingStorageType").lower():
        setting = at("AccountingStorageType")
        yield setting.error("bad-value", f"{setting} is for slurmdbd alone; give accounting_storage/slurmdbd")
    for key, one, other in (
        ("JobAcctGatherParams", "UsePss", "NoShared"),
        ("LaunchParameters", "enable_nss_slurm", "disable_send_gids"),
        ("TaskPluginParam", "SlurmdOffSpec", "SlurmdSpecOverride"),
    ):
        if {one.lower(), other.lower()} <= set(conf.words(key)):
            yield at(key).error("conflict", f"{key} holds both {one} and {other}; keep one")
    yield from _at_most_one(at("TaskPluginParam"), ["none", "sockets", "cores", "threads"])
    yield from _at_most_one(at("SelectTypeParameters"), [*_CONSUMABLES, "cr_memory"])
    for setting, __, __ in conf.written:
        if setting.key == "PreemptMode":
            yield from _at_most_one(setting, list(_PREEMPTIONS))
            yield from _at_most_one(setting, ["gang", "within"])
    if "disableipv4" in conf.words("CommunicationParameters") and "enableipv6" not in conf.words(
        "CommunicationParameters"
    ):
        yield _needs(at("CommunicationParameters"), "EnableIPv6")
    for record in conf.lines("FrontendName"):
        yield record.head.error("conflict", "FrontendName needs a Slurm built with --enable-front-end; remove the line")


def _at_most_one(setting: Setting, words: List[str]) -> Iterator[Finding]:
    found = [item for item in setting.items if item.lower() in words]
    if len(found) > 1:
        yield setting.error("conflict", f"{setting.key} holds both {found[0]} and {found[1]}; keep one")


def _required(conf: Document) -> Iterator[Finding]:
    if not conf.value("ClusterName"):
        yield conf.whole_file("ClusterName").error("missing-key", "ClusterName is required; add ClusterName=NAME")
    if not conf.lines("SlurmctldHost") and "ControlMachine" not in conf.settings:
        yield conf.whole_file("SlurmctldHost").error("missing-key", "no controller is named; add SlurmctldHost=NAME")


def _controllers(conf: Document) -> Iterator[Finding]:
    hosts = [record.head for record in conf.lines("SlurmctldHost")]
    if not hosts:
        hosts = [conf.settings[key] for key in ("ControlMachine", "BackupController") if key in conf.settings]
        if "BackupAddr" in conf.settings and "BackupController" not in conf.settings:
            yield _needs(conf.settings["BackupAddr"], "BackupController")
    seen: Set[str] = set()
    for host in hosts:
        name = host.value.partition("(")[0]
        if name in seen:
            yield host.error("duplicate", f"the controller {name} is named twice; remove one")
        seen.add(name)


def is_multifactor(conf: Document) -> bool:
    return "multifactor" in conf.value("PriorityType", "multifactor" if conf.release >= "23.11" else "basic")


def _select_type(conf: Document) -> str:
    return conf.value("SelectType", "select/cons_tres" if conf.release >= "23.11" else "select/linear")


def _selection(conf: Document) -> Iterator[Finding]:
    select, parameters = _select_type(conf), conf.whole_file("SelectTypeParameters")
    words = conf.words("SelectTypeParameters")
    consumable = any(word in _CONSUMABLES for word in words)
    given = words or (parameters.line and conf.release >= "24.05")
    if select == "select/linear":
        if consumable:
            yield _needs(parameters, "SelectType=select/cons_tres")
        if conf.value("TopologyPlugin") == "topology/tree" and conf.release >= "23.11":
            yield _conflict(conf.settings["TopologyPlugin"], "SelectType=select/linear")
    elif select.startswith("select/cons_") and given and not consumable:
        yield parameters.error(
            "conflict", f"{select} needs a unit in SelectTypeParameters; add CR_Core_Memory or the like"
        )
    if "cr_one_task_per_core" in words and any(word.startswith("cr_cpu") for word in words):
        yield parameters.error("conflict", f"{parameters}: CR_ONE_TASK_PER_CORE cannot go with CR_CPU; use CR_Core")
    if select != "select/cons_tres":
        if "MaxNodeCount" in conf.settings:
            yield _needs(conf.settings["MaxNodeCount"], "SelectType=select/cons_tres")
        if {"mps", "shard"} & set(conf.words("GresTypes")):
            yield _needs(conf.settings["GresTypes"], "SelectType=select/cons_tres")


def _preemption(conf: Document) -> Iterator[Finding]:
    modes, mode = set(conf.words("PreemptMode")), conf.whole_file("PreemptMode")
    preempts = bool(modes & {"cancel", "requeue", "suspend", "on"})
    plugin = conf.value("PreemptType", "preempt/none")
    if modes in ({"suspend"}, {"on"}):
        yield mode.error("conflict", f"{mode} needs GANG too; give SUSPEND,GANG")
    if plugin == "preempt/none" and (preempts or modes & {"within", "priority"}):
        yield _needs(mode, "PreemptType=preempt/qos or preempt/partition_prio")
    if plugin in ("preempt/qos", "preempt/partition_prio") and not preempts:
        yield _needs(conf.settings["PreemptType"], "PreemptMode=CANCEL, REQUEUE or SUSPEND,GANG")


def _prolog_flags(conf: Document) -> Iterator[Finding]:
    flags, setting = set(conf.words("PrologFlags")), conf.whole_file("PrologFlags")
    contains = bool(flags & {"contain", "x11", "runinjob"})
    if contains and "nohold" in flags:
        yield setting.error("conflict", f"{setting}: NoHold cannot go with Contain, X11 or RunInJob; keep one")
    if "x11" in flags and conf.value("ProctrackType") == "proctrack/linuxproc":
        yield _conflict(setting, "ProctrackType=proctrack/linuxproc")
    for key in ("JobContainerType", "NamespaceType"):
        if re.search("tmpfs|linux", conf.value(key)) and not contains:
            yield _needs(conf.settings[key], "PrologFlags=Contain")
    if "enable_stepmgr" in conf.words("SlurmctldParameters") and conf.release >= "24.05" and not contains:
        yield _needs(conf.settings["SlurmctldParameters"], "PrologFlags=Contain")


def _accounting(conf: Document) -> Iterator[Finding]:
    at = conf.whole_file
    extra_tres = set(conf.words("AccountingStorageTRES")) - set(BUILT_IN_TRES)
    has_slurmdbd = "slurmdbd" in conf.value("AccountingStorageType")
    if extra_tres and not has_slurmdbd:
        yield _needs(at("AccountingStorageTRES"), _SLURMDBD)
    for record in [] if has_slurmdbd else conf.lines("PartitionName"):
        for key, since in (("AllowQos", "25.11"), ("DenyQos", "25.11"), ("QOS", "26.05")):
            if conf.release >= since and record.value(key, "ALL").upper() not in ("ALL", ""):
                yield _needs(record.options[key], _SLURMDBD)
    # These releases crash at start, as they look for a root association that is not there.
    classic = {"no_fair_tree", "depth_oblivious"} & set(conf.words("PriorityFlags"))
    if classic and is_multifactor(conf) and not has_slurmdbd and "23.11" <= conf.release <= "24.11":
        yield _needs(at("PriorityFlags"), _SLURMDBD)


def _companions(conf: Document) -> Iterator[Finding]:
    at = conf.whole_file
    if "MCSParameters" in conf.settings and "MCSPlugin" not in conf.settings:
        yield _needs(at("MCSParameters"), "MCSPlugin")
    if conf.value("MCSPlugin") == "mcs/group" and "MCSParameters" not in conf.settings:
        yield _needs(at("MCSPlugin"), "MCSParameters")
    if conf.value("JobCompType") == "jobcomp/script" and "JobCompLoc" not in conf.settings and conf.release >= "23.02":
        yield _needs(at("JobCompType"), "JobCompLoc")
    if integer(conf.value("SlurmSchedLogLevel")) and "SlurmSchedLogFile" not in conf.settings:
        yield _needs(at("SlurmSchedLogLevel"), "SlurmSchedLogFile")
    if seconds(conf.value("PriorityDecayHalfLife")) == 0 and "PriorityUsageResetPeriod" not in conf.settings:
        yield _needs(at("PriorityDecayHalfLife"), "PriorityUsageResetPeriod")
    last_id = min(integer(conf.value("MaxJobId", "0x03ff0000")) or _MAX_JOB_ID, _MAX_JOB_ID)
    if (integer(conf.value("FirstJobId")) or 1) > last_id:
        yield _conflict(at("FirstJobId"), f"MaxJobId={last_id}")
    if {"oomkillstep", "slurmdspecoverride"} & set(conf.words("TaskPluginParam")) and "cgroup" not in conf.value(
        "TaskPlugin"
    ):
        yield _needs(at("TaskPluginParam"), "task/cgroup in TaskPlugin")
    for options in [conf.settings, *(record.options for record in conf.lines("PartitionName"))]:
        for prefix in ("Def", "Max"):
            if prefix + "MemPerCPU" in options and prefix + "MemPerNode" in options:
                setting = options[prefix + "MemPerCPU"]
                yield setting.warning("no-effect", f"Slurm ignores {setting} beside {prefix}MemPerNode; keep one")
