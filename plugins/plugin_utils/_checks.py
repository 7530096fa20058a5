"""Judge the config files, alone and against the hosts, in the words of the variables behind them."""

from collections.abc import Iterator
from typing import NamedTuple

from ..module_utils._check import ERROR, UNKNOWN_TO_TABLES, Need, check_files, host_needs
from ..module_utils._check.vocabulary import FILE_KINDS, NEWEST
from ._changes import NODE, Change
from ._config_files import ConfigFiles
from ._discovery import Survey
from ._entries import Entries
from ._gpus.needs import detector_scopes
from ._node_lines import cpus, number
from ._refusal import Verdict, by_message
from ._settings import Settings
from ._surveys import Surveys, is_member

_CGROUP_KEYS = ("proctracktype", "taskplugin", "jobacctgathertype")


class Doubt(NamedTuple):
    """A name that our tables lack. It is an error unless this daemon takes it in the rehearsal."""

    daemon: str
    message: str


def check_config(files: ConfigFiles, release: str | None, verdict: Verdict) -> list[Doubt]:
    doubts = []
    for finding in check_files(files.texts | files.stand_ins, release):
        if finding.rule == "missing-topology" and "topology.yaml" in files.further:
            continue
        message = f"{files.origin(finding.file, finding.line, finding.key)}: {finding.message}"
        if finding.severity != ERROR:
            verdict.warnings.append(message)
        elif finding.rule not in UNKNOWN_TO_TABLES:
            verdict.errors.append(message)
        elif daemon := _judge_of(finding.file, files):
            doubts.append(Doubt(daemon, message))
        else:
            (verdict.warnings if (release or "") > NEWEST else verdict.errors).append(message)
    return doubts


def _judge_of(path: str, files: ConfigFiles) -> str | None:
    """The daemon that is sure to read a file as it starts, and so can vouch for a name in it."""
    name = path.rpartition("/")[2]
    if name == "gres.conf":
        return "slurmd" if files.value("GresTypes") else None
    if name in ("cgroup.conf", "acct_gather.conf"):
        return "slurmd"
    return "slurmctld" if name == "slurm.conf" or name not in FILE_KINDS else None


def check_hosts(
    settings: Settings,
    surveys: Surveys,
    files: ConfigFiles,
    nodes: dict[str, Entries],
    release: str,
    changes: list[Change],
    verdict: Verdict,
) -> None:
    """What a host lacks is an error where this run brings it about. A node that has broken since stops no run."""
    supplied = {settings.user["name"], *settings.extras.deployed_programs}
    needs = [need for need in host_needs(files.texts, release) if need.name not in supplied]
    scopes = detector_scopes(needs, files)
    changed_keys = {change.key or change.kind for change in changes}
    redefined = {name for change in changes if change.kind == NODE for name in change.names}
    lenient = "config_override" in (files.value("SlurmdParameters") or "").lower()
    cgroup_keys = {key for key, entry in files.keys.items() if key in _CGROUP_KEYS and "cgroup" in entry.value}
    found: dict[bool, list[tuple[str, str]]] = {True: [], False: []}
    for name, survey in surveys.of.items():
        host, is_new = settings.hosts[name], not is_member(survey)
        own = [need for need in needs if need not in scopes or host.node_name in scopes[need]]
        lacks = list(_lacks(own, host.roles, survey, files))
        if cgroup_keys and "compute" in host.roles and (problem := _cgroup_problem(survey)):
            mend = "Mend that, or run without confinement by setting slurm_cgroups: false."
            lacks.append((cgroup_keys, f"jobs cannot be confined: {problem}. {mend}"))
        for keys, message in lacks:
            found[is_new or not changed_keys.isdisjoint(keys)].append((name, message))
        if "compute" in host.roles and host.node_name in nodes and not lenient:
            excess = _excess(nodes[host.node_name], survey["hardware"])
            found[is_new or host.node_name in redefined] += [(name, message) for message in excess]
        if survey["version"] and not host.roles.isdisjoint({"compute", "submit"}):
            for plugin in (plugin for plugin in settings.spank_plugins if not has_library(survey, plugin.path)):
                message = f"slurm_spank_plugins names {plugin.path}, which is missing here; install it first."
                found[plugin.required].append((name, message))
    verdict.errors += by_message(found[True])
    verdict.warnings += by_message(found[False])


def _lacks(
    needs: list[Need], roles: frozenset[str], survey: Survey, files: ConfigFiles
) -> Iterator[tuple[set[str], str]]:
    """Each need that a host does not meet, after the key and the file whose change would bring it about."""
    for need in needs if survey["version"] else []:
        has = need.name in survey["plugins"] if need.kind == "plugin" else need.name not in survey["lacking"][need.kind]
        if need.role in roles and not has:
            origin = files.origin(need.file, need.line, need.key)
            lack = "missing here or not executable" if need.kind == "program" else "missing here"
            keys = {need.key.lower(), need.file.rpartition("/")[2]}
            yield keys, f"{origin} names the {need.kind} {need.name}, which is {lack}."


def _cgroup_problem(survey: Survey) -> str | None:
    cgroups: dict[str, str] = survey["cgroups"]
    if survey["version"] and "cgroup_" + cgroups["version"] not in survey["plugins"]:
        return f"its Slurm was built without the plugin cgroup_{cgroups['version']}"
    return cgroups["problem"]


def has_library(survey: Survey, path: str) -> bool:
    if path.startswith("/"):
        return path not in survey["lacking"]["library"]
    return path.removesuffix(".so") in survey["plugins"]


def _excess(node: Entries, hardware: dict[str, int]) -> list[str]:
    """What the variables claim beyond the hardware. Discovery reports its own differences."""
    size = next(
        (
            node[key]
            for key in ("cpus", "procs", "sockets", "corespersocket", "threadspercore", "socketsperboard")
            if key in node and node[key].origin.startswith("slurm_")
        ),
        None,
    )
    memory = node.get("realmemory")
    messages = []
    if size and cpus(node) > hardware["CPUs"]:
        messages.append(
            f"{size.origin} makes {cpus(node)} CPUs, but the node has {hardware['CPUs']}; lower or remove it."
        )
    if memory and memory.origin.startswith("slurm_") and number(node, "realmemory") > hardware["RealMemory"]:
        messages.append(
            f"{memory.origin} is {memory.value}, but the node has {hardware['RealMemory']} MB; lower or remove it."
        )
    return messages
