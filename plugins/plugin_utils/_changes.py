"""Which settings differ between two configs, and the lightest action that each difference needs."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..module_utils._grammar import INCLUDE, Line, walk
from ..module_utils._hostlist import HostlistError, expand, fold
from ..module_utils._keys import REPEATED, canonical
from ..module_utils._layout import CONFIG_FOLDER, SLURM_CONF
from ..module_utils._versions import traits
from ._lines import PARALLEL_KEYS

RELOAD, RESTART = "reload", "restart"
NODE, PARTITION = "NodeName", "PartitionName"
_UNREAD = "unread.file"
_WORDS = {RELOAD: "reconfigure", RESTART: "restart"}
_ALWAYS_RESTART = frozenset(
    {
        "authinfo",
        "authtype",
        "credtype",
        "slurmctldport",
        "slurmdport",
        "slurmdspooldir",
        "slurmuser",
        "statesavelocation",
    }
)
_ALWAYS_RESTART_CONTROLLER = frozenset(
    {
        "accountingstoragebackuphost",
        "accountingstoragehost",
        "accountingstorageport",
        "accountingstoragetype",
        "authaltparameters",
        "authalttypes",
        "slurmctldhost",
    }
)
# From slurm.conf(5) of 22.05 and 23.02, and the plugins that a daemon loads only as it starts.
_OLD_RESTART_CONTROLLER = frozenset(
    {
        "accountingstorageenforce",
        "accountingstoragetres",
        "epilogslurmctld",
        "jobcomptype",
        "maxjobcount",
        "maxnodecount",
        "powerplugin",
        "prioritytype",
        "prologslurmctld",
        "schedulertype",
        "selecttypeparameters",
        "slurmctldparameters",
        "slurmctldpidfile",
    }
)
_OLD_RESTART_ALL = frozenset(
    {
        "corespecplugin",
        "grestypes",
        "jobacctgathertype",
        "jobcontainertype",
        "plugindir",
        "proctracktype",
        "selecttype",
        "slurmctldhost",
        "slurmdparameters",
        "slurmdpidfile",
        "switchtype",
        "taskplugin",
        "topologyplugin",
    }
)
# Files of single keys, whose changes can be told key by key.
_FLAT_FILES = ("cgroup.conf", "acct_gather.conf", "burst_buffer.conf", "mpi.conf", "oci.conf")
# A reconfigure takes these on every release. Older daemons read any other further file only as they start.
_OLD_RELOAD_FILES = ("mpi.conf", "oci.conf", "topology.conf", "burst_buffer.conf")
# Their man pages ask for a restart of slurmd, with no job running.
NAMESPACE_FILES = ("job_container.conf", "namespace.yaml")
# A node's slurmd does not care about these.
_LABELS = frozenset({"feature", "features", "weight", "state", "reason"})
_REGISTERED = frozenset(
    {
        "boards",
        "corespeccount",
        "corespersocket",
        "cpus",
        "cpuspeclist",
        "gres",
        "procs",
        "sockets",
        "socketsperboard",
        "threadspercore",
    }
)


@dataclass
class Meaning:
    """A slurm.conf, less its layout."""

    keys: dict[str, str] = field(default_factory=dict)
    records: dict[str, dict[str, dict[str, str]]] = field(default_factory=lambda: {NODE: {}, PARTITION: {}})
    # The names of the files that have a part in it.
    included: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def of(cls, text: str | None, beside: Mapping[str, str | None] | None = None) -> "Meaning":
        """Lines that Slurm could not read are passed over, since a hand edit may have broken the file.

        `beside` holds, by name, the files that it may include.
        """
        meaning, defaults = cls(), {NODE: dict[str, str](), PARTITION: dict[str, str]()}

        def read(path: str) -> str:
            if path == SLURM_CONF:
                return text or ""
            name = path.removeprefix(CONFIG_FOLDER + "/")
            meaning.included.add(name)
            # One that is not at hand counts by its name.
            return (beside or {}).get(name) or f"{_UNREAD}={path}"

        for line in walk(SLURM_CONF, read):
            if not isinstance(line, Line):
                continue
            head, *rest = line.pairs
            kind = INCLUDE if head.key == _UNREAD else canonical("slurm.conf", head.key)
            if kind in defaults:
                keys = defaults[kind] | {key.lower(): value for key, value in rest}
                if head.value.upper() == "DEFAULT":
                    defaults[kind] = keys
                else:
                    with contextlib.suppress(HostlistError):
                        meaning.records[kind].update(_records(head.value, keys))
            elif kind.lower() in REPEATED or kind.lower() == "srunargs":
                value = " ".join([head.value, *(f"{key}={value}" for key, value in rest)])
                meaning.keys[kind.lower()] = "; ".join(filter(None, [meaning.keys.get(kind.lower()), value]))
            else:
                meaning.keys.update((key.lower(), value) for key, value in line.pairs)
        return meaning


class Change(NamedTuple):
    kind: str  # a file's name, NODE or PARTITION
    names: tuple[str, ...]  # of the nodes or the partition
    key: str  # lower case; empty where the nodes or the partition come or go
    old: str | None
    new: str | None

    def needs(self, release: str) -> tuple[str, str]:
        """The action for slurmctld, and that for each slurmd."""
        if self.kind == "slurm.conf" and self.key in _ALWAYS_RESTART:
            return RESTART, RESTART
        if self.kind == "slurm.conf" and self.key in _ALWAYS_RESTART_CONTROLLER:
            return RESTART, RESTART if self.key in _OLD_RESTART_ALL and not traits(release).reexecutes else RELOAD
        if self.kind in NAMESPACE_FILES:
            return RELOAD, RESTART
        if traits(release).reexecutes or self.kind in (PARTITION, *_OLD_RELOAD_FILES):
            return RELOAD, RELOAD
        if self.kind == NODE:
            return (RELOAD, RELOAD) if self.key in _LABELS else (RESTART, RESTART)
        if self.kind == "cgroup.conf":
            return RELOAD, RESTART
        if self.kind != "slurm.conf" or self.key in _OLD_RESTART_ALL:
            return RESTART, RESTART
        return (RESTART if self.key in _OLD_RESTART_CONTROLLER else RELOAD), RELOAD

    @property
    def redefines(self) -> bool:
        return self.kind == NODE and bool(self.key) and self.key not in _LABELS

    @property
    def invalidates_slurmd(self) -> bool:
        """Whether a slurmd that has not read the change would register as invalid."""
        return self.kind == NODE and self.key in _REGISTERED

    @property
    def adds_nodes(self) -> bool:
        return self.kind == NODE and not self.key and self.old is None

    def describe(self, release: str) -> str:
        subject = {
            NODE: f"node {fold(self.names)}: ",
            PARTITION: f"partition {fold(self.names)}: ",
            "slurm.conf": "",
        }.get(self.kind, self.kind + ": ")
        if self.key:
            file_kind, line_kind = ("slurm.conf", self.kind) if self.names else (self.kind, "")
            what = f"{canonical(file_kind, self.key, line_kind)}: {_short(self.old)} -> {_short(self.new)}"
        else:
            what = "removed" if self.new is None else "added" if self.old is None else "changed"
        controller, nodes = (_WORDS[action] for action in self.needs(release))
        needs = controller if controller == nodes else f"{controller} slurmctld, {nodes} slurmd"
        return f"{subject}{what}  [{needs}]"


def changes_between(old: dict[str, str | None], new: dict[str, str | None]) -> list[Change]:
    """Compare two sets of files, each given by name."""
    differing = [name for name in new if (old.get(name) or "") != (new[name] or "")]
    if not differing:
        return []
    old = {name: text for name, text in old.items() if name in new}
    before, after = Meaning.of(old.get("slurm.conf"), old), Meaning.of(new.get("slurm.conf"), new)
    changes = [Change("slurm.conf", (), *difference) for difference in _differences(before.keys, after.keys)]
    for kind in (NODE, PARTITION):
        changes += _record_changes(kind, before.records[kind], after.records[kind])
    for name in differing:
        if name in _FLAT_FILES:
            keys = (Meaning.of(files.get(name), files).keys for files in (old, new))
            changes += [Change(name, (), *difference) for difference in _differences(*keys)]
        elif name not in ("slurm.conf", *before.included, *after.included):
            changes.append(Change(name, (), "", old.get(name), new[name] or None))
    return changes


def actions_for(changes: list[Change], release: str) -> dict[str, list[str]]:
    """The slurmds' reload is a reconfigure, which slurmctld passes on."""
    controller, nodes = ({change.needs(release)[index] for change in changes} for index in (0, 1))
    nodes = {RESTART} if RESTART in nodes else nodes
    if RESTART in controller and RELOAD not in nodes:
        controller = {RESTART}
    return {"slurmctld": sorted(controller | (nodes & {RELOAD})), "slurmd": sorted(nodes)}


def _records(hostlist: str, keys: dict[str, str]) -> dict[str, dict[str, str]]:
    names = expand(hostlist)
    lists = {key: items for key in PARALLEL_KEYS if key in keys and len(items := expand(keys[key])) == len(names)}
    return {
        name: keys | {key: items[index] for key, items in lists.items()} if lists else keys
        for index, name in enumerate(names)
    }


def _record_changes(kind: str, old: dict[str, dict[str, str]], new: dict[str, dict[str, str]]) -> list[Change]:
    alike: dict[tuple[str, str | None, str | None], list[str]] = {}
    for name in old | new:
        if name not in old or name not in new:
            alike.setdefault(("", "" if name in old else None, "" if name in new else None), []).append(name)
        elif old[name] != new[name]:
            for difference in _differences(old[name], new[name]):
                alike.setdefault(difference, []).append(name)
    return [Change(kind, tuple(names), *difference) for difference, names in alike.items()]


def _differences(old: dict[str, str], new: dict[str, str]) -> list[tuple[str, str | None, str | None]]:
    return [(key, old.get(key), new.get(key)) for key in sorted(old | new) if old.get(key) != new.get(key)]


def _short(value: str | None) -> str:
    return "(unset)" if value is None else value if len(value) <= 70 else value[:67] + "..."
