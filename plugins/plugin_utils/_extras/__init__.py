"""What a site adds to its cluster: scripts, a health check, power saving, a topology and further files."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from ...module_utils._hostlist import fold
from .._entries import Entries, Entry, Overrides
from .._input import Files
from .._inventory import Host, Source
from .._lines import Config
from .._refusal import Verdict
from .files import Further, SiteFiles, read_files
from .health import HealthCheck, read_health_check
from .power import PowerSaving, read_power_saving
from .programs import Program
from .runners import Runner
from .scripts import read_scripts
from .texts import text_of
from .topology import WHERE as TOPOLOGY
from .topology import Topology, read_topology

__all__ = ["Extras", "Further", "read_extras"]


@dataclass(frozen=True)
class Extras:
    scripts: list[Runner]
    health_check: HealthCheck | None
    power: PowerSaving | None
    topology: Topology | None
    files: SiteFiles

    @property
    def runners(self) -> list[Runner]:
        health = [self.health_check.runner] if self.health_check else []
        return [*self.scripts, *health, *(self.power.runners if self.power else [])]

    @property
    def programs(self) -> list[tuple[Program, str | None]]:
        """Each with the role of the hosts that run it, if that is known."""
        listed = [(program, runner.kind.role) for runner in self.runners for program in runner.programs]
        return [*listed, *((program, None) for program in self.files.programs)]

    @property
    def needed_programs(self) -> list[str]:
        """What the survey is to look for."""
        return sorted({program.needs for program, __ in self.programs})

    @property
    def deployed_programs(self) -> list[str]:
        return [*(runner.path for runner in self.runners), *(program.path for program in self.files.programs)]

    @property
    def cloud_nodes(self) -> dict[str, Overrides]:
        return self.power.cloud_nodes if self.power else {}

    @property
    def start_seconds(self) -> int:
        """How long a slurmd that has started may take to register, since it runs the health check first."""
        return self.health_check.seconds if self.health_check else 0

    @property
    def stand_ins(self) -> dict[str, str]:
        return {path: secret.stand_in for path, secret in self.files.secrets.items() if secret.stand_in}

    @property
    def stated_keys(self) -> list[Entry]:
        programs = [Entry(runner.kind.key, runner.path, runner.origin) for runner in self.runners]
        return programs + [entry for part in (self.health_check, self.power) if part for entry in part.keys]

    def keys(self, keys: Entries, nodes: Collection[str], unseen: Collection[str], release: str) -> Entries:
        """The keys of slurm.conf, with ours added."""
        keys = keys | {entry.key.lower(): entry for entry in self.stated_keys}
        if self.topology and self.topology.lines(unseen, release):
            keys["topologyplugin"] = Entry("TopologyPlugin", "topology/" + self.topology.kind, TOPOLOGY)
        return keys | (self.power.over(keys, nodes, release) if self.power else {})

    def further(self, unseen: Collection[str], release: str) -> dict[str, Further]:
        """The further config files, by name."""
        text = text_of(self.topology.lines(unseen, release)) if self.topology else ""
        return self.files.config | ({"topology.conf": Further(text, TOPOLOGY, numbered=False)} if text else {})


def read_extras(
    read: Callable[[str, Callable[[Any], Any]], Any],
    source: Source,
    hosts: dict[str, Host],
    config: Config,
    nodes: dict[str, Overrides],
    files: Files,
    verdict: Verdict,
) -> Extras:
    """`read` hands a variable to its reader, and notes a reader's error."""
    power = read("slurm_power_saving", lambda value: read_power_saving(value, source.groups, hosts, files, verdict))
    cloud = power.cloud_nodes if power else {}
    extras = Extras(
        scripts=read("slurm_scripts", lambda value: read_scripts(value, files, verdict)),
        health_check=read("slurm_health_check", lambda value: read_health_check(value, files)),
        power=power,
        topology=read(TOPOLOGY, lambda value: read_topology(value, source, hosts, [*nodes, *cloud], verdict)),
        files=read("slurm_files", lambda value: read_files(value, files, verdict)),
    )
    if twice := nodes.keys() & cloud.keys():
        verdict.errors.append(f"slurm_nodes and slurm_power_saving.cloud_nodes both define {fold(twice)}; keep one.")
    _refuse_rivals(extras, config, verdict)
    return extras


def _refuse_rivals(extras: Extras, config: Config, verdict: Verdict) -> None:
    """Neither of two variables for one thing may lose in silence."""
    stated = config.single | {line[0].key.lower(): line[0] for line in config.repeated}
    runners = {runner.path for runner in extras.runners}
    for entry in extras.stated_keys:
        if rival := stated.get(entry.key.lower()):
            mend = f"list it there as {{program: {rival.value}}}" if entry.value in runners else "keep one"
            verdict.errors.append(f"{rival.origin} is set, but {entry.origin} sets {entry.key} too; {mend}.")
    if extras.topology:
        plugin = stated.get("topologyplugin")
        rivals = [f"slurm_files.{name}" for name in ("topology.conf", "topology.yaml") if name in extras.files.config]
        rivals += [plugin.origin] if plugin and plugin.value != "topology/" + extras.topology.kind else []
        verdict.errors += [f"{rival} and {TOPOLOGY} both set the topology; keep one." for rival in rivals]
