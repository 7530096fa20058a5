"""slurm.conf, cgroup.conf and gres.conf, from the settings and our defaults."""

import contextlib
from dataclasses import dataclass, field
from functools import cached_property

from ..module_utils._hostlist import HostlistError, expand, fold
from ..module_utils._layout import CONFIG_FOLDER
from ..module_utils._versions import traits
from ._control_keys import Server, control_defaults, control_flags, slurmdbd_lines
from ._entries import Entries, Entry, entries_of, merged, with_flags
from ._extras import Further
from ._extras.texts import text_of
from ._firewall.ports import SRUN_PORTS
from ._gpus.lines import accounted, gres_lines
from ._gpus.record import Gpus
from ._lines import Partition
from ._node_lines import cpus, node_lines, number
from ._settings import Settings

DEFAULT = "the default"
DEFAULTS = {
    "ClusterName": "cluster",
    "AuthType": "auth/munge",
    "StateSaveLocation": "/var/spool/slurmctld",
    "SlurmdSpoolDir": "/var/spool/slurmd",
    "SlurmctldPidFile": "/run/slurmctld/slurmctld.pid",
    "SlurmdPidFile": "/run/slurmd.pid",
    "SlurmctldLogFile": "/var/log/slurm/slurmctld.log",
    "SlurmdLogFile": "/var/log/slurm/slurmd.log",
    "SlurmSchedLogFile": "/var/log/slurm/sched.log",
    "SlurmSchedLogLevel": 1,
    "SelectType": "select/cons_tres",
    "SelectTypeParameters": "CR_Core_Memory",
    "ReturnToService": 2,
    "ReconfigFlags": "KeepPartState",
}
CONFINED = {
    "ProctrackType": "proctrack/cgroup",
    "TaskPlugin": "task/cgroup,task/affinity",
    "JobAcctGatherType": "jobacct_gather/cgroup",
}
UNCONFINED = {
    "ProctrackType": "proctrack/linuxproc",
    "TaskPlugin": "task/affinity",
    "JobAcctGatherType": "jobacct_gather/linux",
}
CGROUP_DEFAULTS = dict.fromkeys(
    ("ConstrainCores", "ConstrainRAMSpace", "ConstrainSwapSpace", "ConstrainDevices"), "YES"
)
_MEMORY_KEYS = frozenset({"defmempercpu", "defmempernode", "maxmempercpu", "maxmempernode"})


@dataclass(frozen=True)
class Site:
    """What the files depend on besides the settings."""

    release: str
    controllers: list[Server]
    has_pmix: bool
    nodes: dict[str, Entries]
    unseen: list[str]
    gpus: dict[str, Gpus] = field(default_factory=dict)
    databases: list[Server] = field(default_factory=list)
    has_firewall: bool = False


@dataclass(frozen=True)
class ConfigFiles:
    # File name -> its lines, from the second on.
    lines: dict[str, list[list[Entry]]]
    keys: Entries
    # The other config files, by their paths below the config folder.
    further: dict[str, Further] = field(default_factory=dict)
    # Path -> what the checks and the rehearsal read in place of a secret file.
    stand_ins: dict[str, str] = field(default_factory=dict)

    @cached_property
    def texts(self) -> dict[str, str]:
        """Path -> text. A file with nothing to say is empty."""
        further = {f"{CONFIG_FOLDER}/{name}": file.text for name, file in self.further.items()}
        return further | {f"{CONFIG_FOLDER}/{name}": text_of(lines) for name, lines in self.lines.items()}

    @property
    def controllers(self) -> list[str]:
        """As SlurmctldHost takes them."""
        listed = [line[0].value for line in self.lines["slurm.conf"] if line[0].key == "SlurmctldHost"]
        return listed or [self.value("ControlAddr") or self.value("ControlMachine") or ""]

    def value(self, key: str, name: str = "slurm.conf") -> str | None:
        keys = (
            self.keys if name == "slurm.conf" else {line[0].key.lower(): line[0] for line in self.lines.get(name, [])}
        )
        return keys[key.lower()].value if key.lower() in keys else None

    def origin(self, path: str, line_number: int, key: str) -> str:
        """The variable behind a key on a line of one of the files."""
        name = path.removeprefix(CONFIG_FOLDER + "/")
        if name in self.further:
            return self.further[name].place(line_number)
        if not 2 <= line_number <= len(self.lines.get(name, [])) + 1:
            return name
        line = self.lines[name][line_number - 2]
        origin = next((entry.origin for entry in line if entry.key.lower() == key.lower()), line[0].origin)
        return (
            origin
            if (origin.startswith("slurm_") and not origin.startswith("slurm_node.")) or line[0].key != "NodeName"
            else f"{origin} of {line[0].value}"
        )


def config_files(settings: Settings, site: Site) -> ConfigFiles:
    keys = settings.extras.keys(_global_keys(settings, site), site.nodes, site.unseen, site.release)
    repeated = settings.config.repeated
    if "controlmachine" not in keys and not any(line[0].key == "SlurmctldHost" for line in repeated):
        hosts = [[Entry("SlurmctldHost", str(host), "the group slurm_controller")] for host in site.controllers]
        repeated = [*hosts, *repeated]
    # Slurm needs ClusterName above an Include that uses it, and nodes above the sets that name them.
    single = [[entry] for __, entry in sorted(keys.items())]
    simple, records = ([line for line in repeated if (len(line) > 1) == wanted] for wanted in (False, True))
    lines = {
        "slurm.conf": [*single, *simple, *node_lines(site.nodes), *records, *_partition_lines(settings, site, keys)],
        "cgroup.conf": [[entry] for __, entry in sorted(_cgroup_keys(settings, site).items())],
        "gres.conf": [*settings.gres, *gres_lines(settings, site.gpus)],
    }
    if site.databases:
        lines["slurmdbd.conf"] = slurmdbd_lines(settings, site.databases, keys)
    return ConfigFiles(lines, keys, settings.extras.further(site.unseen, site.release), settings.extras.stand_ins)


def _global_keys(settings: Settings, site: Site) -> Entries:
    stated, policy = settings.config.single, settings.policy
    defaults = DEFAULTS | (CONFINED if settings.cgroups else UNCONFINED)
    if site.has_firewall:
        defaults["SrunPortRange"] = SRUN_PORTS
    if site.has_pmix:
        defaults["MpiDefault"] = "pmix"
    chosen = merged(entries_of(defaults, DEFAULT), stated)
    if "selecttype" in chosen and "cons_" not in chosen["selecttype"].value:
        del defaults["SelectTypeParameters"]
    elif (shares := _memory_shares(site)) and not {"defmempercpu", "defmempernode"} & set(stated):
        share = min(shares.values())
        limit = number(chosen, "maxmempercpu", 0) or share
        if "maxmempernode" not in chosen:
            defaults["DefMemPerCPU"] = min(share, limit)
    if "slurmschedlogfile" not in chosen:
        del defaults["SlurmSchedLogLevel"]

    user = entries_of({"SlurmUser": settings.user["name"]}, "slurm_user")
    keys = merged(entries_of(defaults, DEFAULT), control_defaults(settings, site.databases), stated, user)
    keys |= control_flags(settings, keys)
    for key, script in (("JobSubmitPlugins", policy.job_submit), ("CliFilterPlugins", policy.cli_filter)):
        if script:
            keys[key.lower()] = with_flags(keys.get(key.lower()), key, ["lua"], "slurm_job_submit")
    if settings.access:
        keys["prologflags"] = with_flags(keys.get("prologflags"), "PrologFlags", ["Contain"], "slurm_ssh_adopt")
    offered = {node["gres"].value for node in site.nodes.values() if "gres" in node}
    if kinds := sorted({item.split(":")[0] for value in offered for item in value.split(",") if item}):
        keys["grestypes"] = with_flags(keys.get("grestypes"), "GresTypes", kinds, "the nodes' Gres")
    return keys | accounted(settings, site.nodes, keys)


def _memory_shares(site: Site) -> dict[str, int]:
    """Each node's memory per CPU. One with no RealMemory has 1 MB to Slurm, which must not become the default."""
    return {
        name: max(1, (number(node, "realmemory") - number(node, "memspeclimit", 0)) // cpus(node))
        for name, node in site.nodes.items()
        if "realmemory" in node
    }


def _partition_lines(settings: Settings, site: Site, keys: Entries) -> list[list[Entry]]:
    partitions = settings.partitions or [
        Partition(Entry("PartitionName", "batch", DEFAULT), dict(entries_of({"Default": "YES"}, DEFAULT)), None)
    ]
    shares = _memory_shares(site)
    shares_are_ours = "defmempercpu" in keys and _MEMORY_KEYS.isdisjoint(settings.config.single)
    lines, inherited = [], set[str]()
    for partition in partitions:
        own = merged(partition.keys)
        is_template = partition.head.value.upper() == "DEFAULT"
        if partition.members is not None or "nodes" in own:
            own["nodes"] = _members(partition, own.get("nodes"), site)
        elif not is_template and "nodes" not in inherited and "nodes" not in partition.keys:
            own["nodes"] = Entry("Nodes", "ALL", DEFAULT)
        if is_template:
            inherited.update(own)
        elif shares_are_ours and "nodes" in own and _MEMORY_KEYS.isdisjoint({*partition.keys, *inherited}):
            # Small nodes elsewhere should not shrink the default share here.
            share = min((shares.get(name, 0) for name in _names(own["nodes"].value)), default=0)
            if share > number(keys, "defmempercpu"):
                own["defmempercpu"] = Entry("DefMemPerCPU", str(share), DEFAULT)
        lines.append([partition.head, *own.values()])
    return lines


def _members(partition: Partition, stated: Entry | None, site: Site) -> Entry:
    """The partition's nodes, less those that have never been seen."""
    names = _names(stated.value) if stated else []
    unseen = set(site.unseen)
    if stated and (stated.value.upper() == "ALL" or (partition.members is None and unseen.isdisjoint(names))):
        return stated
    origin = stated.origin if stated else partition.head.origin.rpartition(".")[0] + ".groups"
    return Entry("Nodes", fold({*names, *(partition.members or [])} - unseen), origin)


def _names(hostlist: str) -> list[str]:
    """A malformed list stays as it is, for the checker to report."""
    with contextlib.suppress(HostlistError):
        return expand(hostlist)
    return [hostlist]


def _cgroup_keys(settings: Settings, site: Site) -> Entries:
    if settings.cgroups:
        return merged(entries_of(CGROUP_DEFAULTS, DEFAULT), settings.cgroup)
    # Older releases always load a plugin, and only this one asks nothing of the host until it is used.
    plugin = "disabled" if traits(site.release).can_disable_cgroups else "cgroup/v1"
    return merged(entries_of({"CgroupPlugin": plugin}, "slurm_cgroups"), settings.cgroup)
