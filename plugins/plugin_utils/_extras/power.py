"""slurm_power_saving: the programs that switch nodes off and on, and cloud nodes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ...module_utils._hostlist import fold, natural_key
from ...module_utils._keys import canonical
from .. import _input, _lines
from .._entries import Entries, Entry, Overrides, entry_of, with_flags
from .._input import Files
from .._inventory import Host
from .._refusal import BadInput, Verdict
from .runners import POWER_KINDS, Runner
from .scripts import by_own_names, read_lists

_WHERE = "slurm_power_saving"
_KEYS = (
    *("suspendtime", "suspendtimeout", "suspendrate", "resumetimeout", "resumerate"),
    *("suspendexcnodes", "suspendexcparts", "suspendexcstates"),
)
# Slurm's own time-outs, 30 and 60 s, are too short for a server to stop or boot.
_DEFAULTS = {"SuspendTime": "600", "SuspendTimeout": "120", "ResumeTimeout": "600"}
# A node with one of these roles serves the whole cluster.
_SERVICE_ROLES = frozenset({"controller", "login", "database", "rest", "metrics"})


@dataclass(frozen=True)
class PowerSaving:
    runners: list[Runner]
    keys: list[Entry]
    cloud_nodes: dict[str, Overrides]
    # The nodes that may be suspended. None: all but `servers`.
    suspendable: frozenset[str] | None
    servers: frozenset[str]

    def over(self, keys: Entries, nodes: Collection[str], release: str) -> Entries:
        """The keys that follow from the nodes, the release and the other keys."""
        added = {key.lower(): Entry(key, value, _WHERE) for key, value in _DEFAULTS.items() if key.lower() not in keys}
        allowed = set(nodes if self.suspendable is None else self.suspendable) - self.servers
        if awake := sorted(set(nodes) - allowed, key=natural_key):
            stated = keys.get("suspendexcnodes")
            # Once it has seen a count, Slurm splits the value at each comma, even within brackets.
            names = awake if stated and ":" in stated.value else [fold(awake)]
            value = ",".join([stated.value, *names] if stated else names)
            added["suspendexcnodes"] = Entry("SuspendExcNodes", value, stated.origin if stated else _WHERE)
        # Later releases do both unasked: learn a cloud node's address as it registers, and list it while it is off.
        parameters = keys.get("slurmctldparameters")
        if self.cloud_nodes and release < "23.11" and "cloud_dns" not in (parameters.value if parameters else ""):
            added["slurmctldparameters"] = with_flags(parameters, "SlurmctldParameters", ["cloud_reg_addrs"], _WHERE)
        if self.cloud_nodes and release < "23.02":
            added["privatedata"] = with_flags(keys.get("privatedata"), "PrivateData", ["cloud"], _WHERE)
        return added


def read_power_saving(
    value: Any, groups: Mapping[str, list[str]], hosts: dict[str, Host], files: Files, verdict: Verdict
) -> PowerSaving | None:
    if not value:
        return None
    known = [*POWER_KINDS, "cloud_nodes", "groups", *_KEYS]
    fields = _input.record(by_own_names(value, _WHERE, POWER_KINDS), _WHERE, known)
    for name in ("suspend", "resume"):
        if not fields.get(name):
            raise BadInput(f"{_WHERE} lacks {name!r}, and Slurm saves no power without both programs; add it.")
    cloud = _cloud_nodes(fields.get("cloud_nodes"), hosts, verdict)
    chosen = _lines.members(fields.get("groups"), _WHERE + ".groups", groups, hosts)
    stated = {canonical("slurm.conf", key): fields[key] for key in _KEYS if fields.get(key, []) != []}
    return PowerSaving(
        runners=read_lists(fields, _WHERE, POWER_KINDS, files, verdict),
        keys=[entry_of(key, item, f"{_WHERE}.{key}", "slurm.conf") for key, item in stated.items()],
        cloud_nodes=cloud,
        # Programs that were written for a cloud must not be let loose on the site's own nodes unasked.
        suspendable=frozenset({*cloud, *chosen}) if cloud or "groups" in fields else None,
        servers=frozenset(host.node_name for host in hosts.values() if host.roles & _SERVICE_ROLES),
    )


def _cloud_nodes(value: Any, hosts: dict[str, Host], verdict: Verdict) -> dict[str, Overrides]:
    where = _WHERE + ".cloud_nodes"
    nodes = _lines.read_nodes(value, verdict, where)
    if ours := [host.node_name for host in hosts.values() if "compute" in host.roles and host.node_name in nodes]:
        raise BadInput(f"{where} names {fold(ours)} of slurm_compute; to suspend those, use {_WHERE}.groups.")
    sizes = ("cpus", "procs", "sockets", "socketsperboard", "corespersocket")
    if vague := [name for name, keys in nodes.items() if not (keys.get("realmemory") and any(map(keys.get, sizes)))]:
        raise BadInput(f"{where} gives {fold(vague)} no size, which nothing can discover; state CPUs and RealMemory.")
    return {name: {"state": Entry("State", "CLOUD", where)} | keys for name, keys in nodes.items()}
