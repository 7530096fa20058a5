"""Which plugins the settings name, and whether the release has them."""

from typing import Iterator, NamedTuple, Tuple

from . import vocabulary
from .advice import replacement
from .model import Document, Finding, Setting

CONTROLLER = ("controller",)
COMPUTE = ("compute",)
BOTH = CONTROLLER + COMPUTE
_NEVER = "99.99"


class _Slot(NamedTuple):
    family: str
    roles: Tuple[str, ...]
    bare_since: str = _NEVER  # from this release, "lua" may stand for "job_submit/lua"
    is_list: bool = False


_ALWAYS = vocabulary.OLDEST
_SLOTS = {
    "AccountingStorageType": _Slot("accounting_storage", CONTROLLER),
    "AcctGatherEnergyType": _Slot("acct_gather_energy", BOTH, _ALWAYS, True),
    "AcctGatherFilesystemType": _Slot("acct_gather_filesystem", BOTH),
    "AcctGatherInfinibandType": _Slot("acct_gather_interconnect", BOTH, _ALWAYS, True),
    "AcctGatherInterconnectType": _Slot("acct_gather_interconnect", BOTH, _ALWAYS, True),
    "AcctGatherProfileType": _Slot("acct_gather_profile", BOTH),
    "AuthAltTypes": _Slot("auth", CONTROLLER, "23.11", True),
    "AuthType": _Slot("auth", BOTH, "23.11"),
    "BurstBufferType": _Slot("burst_buffer", CONTROLLER, _ALWAYS, True),
    "CertgenType": _Slot("certgen", BOTH),
    "CertmgrType": _Slot("certmgr", BOTH),
    "CgroupPlugin": _Slot("cgroup", COMPUTE),
    "CliFilterPlugins": _Slot("cli_filter", BOTH, _ALWAYS, True),
    "CoreSpecPlugin": _Slot("core_spec", COMPUTE, _ALWAYS),
    "CredType": _Slot("cred", BOTH, "23.11"),
    "CryptoType": _Slot("cred", BOTH, "23.11"),
    "ExtSensorsType": _Slot("ext_sensors", CONTROLLER),
    "HashPlugin": _Slot("hash", BOTH, _ALWAYS),
    "JobAcctGatherType": _Slot("jobacct_gather", BOTH),
    "JobCompType": _Slot("jobcomp", CONTROLLER),
    "JobContainerType": _Slot("job_container", COMPUTE, _ALWAYS, True),
    "JobSubmitPlugins": _Slot("job_submit", CONTROLLER, _ALWAYS, True),
    "LaunchType": _Slot("launch", COMPUTE, _ALWAYS),
    "MCSPlugin": _Slot("mcs", CONTROLLER),
    "MetricsType": _Slot("metrics", CONTROLLER),
    "MpiDefault": _Slot("mpi", COMPUTE, _ALWAYS),
    "NamespaceType": _Slot("namespace", COMPUTE, _ALWAYS, True),
    "NodeFeaturesPlugins": _Slot("node_features", BOTH, _ALWAYS, True),
    "PowerPlugin": _Slot("power", CONTROLLER, _ALWAYS, True),
    "PreemptType": _Slot("preempt", CONTROLLER),
    "PrEpPlugins": _Slot("prep", BOTH, _ALWAYS, True),
    "PrioritySiteFactorPlugin": _Slot("site_factor", CONTROLLER),
    "PriorityType": _Slot("priority", CONTROLLER),
    "ProctrackType": _Slot("proctrack", COMPUTE),
    "RoutePlugin": _Slot("route", BOTH),
    "SchedulerType": _Slot("sched", CONTROLLER),
    "SelectType": _Slot("select", BOTH),
    "SlurmctldPlugstack": _Slot("slurmctld", CONTROLLER, _ALWAYS, True),
    "StorageType": _Slot("accounting_storage", ()),
    "SwitchType": _Slot("switch", BOTH),
    "TaskPlugin": _Slot("task", COMPUTE, _ALWAYS, True),
    "TLSType": _Slot("tls", BOTH, _ALWAYS),
    "TopologyPlugin": _Slot("topology", BOTH),
}
# Values that Slurm reads as another plugin's name.
_RENAMED = {
    "acct_gather_energy/rsmi": "acct_gather_energy/gpu",
    "acct_gather_infiniband/none": "acct_gather_interconnect/none",
    "acct_gather_infiniband/ofed": "acct_gather_interconnect/ofed",
    "cred/slurm": "auth/slurm",
    "crypto/munge": "cred/munge",
    "mpi/openmpi": "mpi/none",
}


class Plugin(NamedTuple):
    name: str  # as in "select/cons_tres"; what was written, if that is in no family
    family: str
    roles: Tuple[str, ...]
    setting: Setting


def named_plugins(document: Document) -> Iterator[Plugin]:
    """The plugins that Slurm would look for on disk."""
    release = document.release
    for key, setting in document.settings.items():
        slot = _SLOTS.get(key)
        # Some keys outlive their whole family of plugins, and are then not looked at.
        if slot is None or not (vocabulary.plugins(slot.family).names(release) or key == "JobContainerType"):
            continue
        for name in setting.items if slot.is_list else [setting.value]:
            if key == "CredType" and name.startswith("auth/") and release >= "23.11":
                name = name[len("auth/") :]
            if "/" not in name and release >= slot.bare_since:
                name = f"{slot.family}/{name}"
            name, family = _RENAMED.get(name, name), slot.family
            if name == "auth/slurm" and family == "cred":
                family = "auth"
            if family in ("job_container", "namespace") and release >= "25.11":
                name, family = name.replace("job_container/", "namespace/"), "namespace"
            if not _built_in(name, family, release):
                yield Plugin(name, family, slot.roles, setting)


def check_plugins(document: Document) -> Iterator[Finding]:
    release = document.release
    for name, family, __, setting in named_plugins(document):
        words = vocabulary.plugins(family)
        choices = tuple(f"{family}/{short}" for short in words.names(release))
        if name in choices or name == "mpi/pmix":
            continue
        if (family, name) == ("cgroup", "disabled"):
            yield setting.error(
                "newer-plugin", f"{setting} needs Slurm 24.05, not {release}; use cgroup/v1 or cgroup/v2"
            )
            continue
        short = name[len(family) + 1 :] if name.startswith(family + "/") and name.islower() else ""
        removed, added = words.removed_in(short, release), words.added_in(short, release)
        if removed:
            message = f"{setting}: {name} was removed in Slurm {removed}, and {release} refuses it; {replacement(name)}"
            yield setting.error("removed-plugin", message)
        elif added:
            yield setting.error(
                "newer-plugin", f"{setting}: {name} needs Slurm {added}, not {release}; remove it or upgrade"
            )
        else:
            bare = name.rpartition("/")[2]
            close = vocabulary.nearest(bare, words.names(release) + (("pmix",) if family == "mpi" else ()))
            prefix = "" if family == "mpi" else family + "/"
            listed = ", ".join(prefix + choice for choice in words.names(release))
            mend = f"did you mean {prefix}{close}?" if close else f"it comes with {listed}"
            yield setting.error("unknown-plugin", f"{setting}: Slurm {release} has no plugin {name!r}; {mend}")


def _built_in(name: str, family: str, release: str) -> bool:
    """From 23.11 on, most "none" plugins are no longer files, and Slurm takes any value that holds the word."""
    if family == "cgroup":
        return name == "autodetect" or (name == "disabled" and release >= "24.05")
    if family == "topology" and "default" in name and release >= "25.05":
        return True
    was_a_file = vocabulary.plugins(family).removed_in("none", release) or family == "namespace"
    return bool(was_a_file) and ("none" in name.lower() if family != "preempt" else name == "preempt/none")
