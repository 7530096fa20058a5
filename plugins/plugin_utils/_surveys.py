"""What the survey asks each host, and what its answers say of the cluster."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..module_utils._check import host_needs
from ..module_utils._layout import SLURM_CONF, SLURMDBD_CONF
from ..module_utils._versions import UNKNOWN_RELEASE
from ._access.checks import request_of
from ._changes import Meaning
from ._config_files import Site, config_files
from ._control_keys import Server
from ._discovery import Survey
from ._firewall.ports import peers
from ._settings import Settings


def questions(settings: Settings) -> dict[str, Any]:
    """The questions for every host, and under "controller" the further ones for that."""
    files = config_files(settings, Site(UNKNOWN_RELEASE, [Server("controller")], False, {}, []))
    needs = host_needs(files.texts)

    servers = sorted({host.node_name for role in settings.orders for host in settings.having(role)})

    def named(kind: str) -> list[str]:
        return sorted({need.name for need in needs if need.kind == kind})

    return {
        "account": settings.user["name"],
        "packages": settings.extra_packages,
        "plugin_folders": [folder for folder in (files.value("PluginDir") or "").split(":") if folder],
        "programs": named("program") + settings.extras.needed_programs,
        "libraries": [plugin.path for plugin in settings.spank_plugins if plugin.path.startswith("/")],
        "spank_lua": bool(settings.spank_lua.scripts),
        "gpus": settings.gpus,
        "access": request_of(settings),
        "peers": peers(settings),
        "users": named("user"),
        "groups": named("group"),
        "controller": {
            "state_folder": files.value("StateSaveLocation") or "",
            "node_names": [host.node_name for host in settings.having("compute")],
            "servers": servers if len(servers) > 1 else [],
        },
    }


def runs_slurm(survey: Survey) -> bool:
    daemons = (survey["services"][name]["active"] for name in ("slurmctld", "slurmd", "slurmdbd"))
    return bool(survey["files"][SLURM_CONF]) and any(daemons)


def is_member(survey: Survey) -> bool:
    """Whether the host is part of a cluster already, ours or not."""
    return bool(survey["manifest"]["services"]) or runs_slurm(survey)


def _has_run(survey: Survey, besides: set[str]) -> bool:
    active = {
        name for name in ("slurmctld", "slurmd") if survey["files"][SLURM_CONF] and survey["services"][name]["active"]
    }
    return bool({*active, *survey["manifest"]["services"]} - besides)


def has_run_slurmdbd(survey: Survey) -> bool:
    """EPEL's package brings a slurmdbd.conf, which is nobody's config."""
    state = survey["services"]["slurmdbd"]
    return bool(survey["files"][SLURMDBD_CONF]) and (
        SLURMDBD_CONF in survey["manifest"]["files"] or state["active"] or state["enabled"]
    )


def has_foreign_config(survey: Survey) -> bool:
    return bool(survey["files"][SLURM_CONF]) and SLURM_CONF not in survey["manifest"]["files"]


@dataclass(frozen=True)
class Surveys:
    """The hosts that answered. The controller is always among them."""

    of: dict[str, Survey]
    controller_name: str

    @property
    def controller(self) -> Survey:
        return self.of[self.controller_name]

    @cached_property
    def members(self) -> list[str]:
        """The hosts, other than the controller, that are part of the cluster."""
        return [host for host, survey in self.of.items() if host != self.controller_name and is_member(survey)]

    @cached_property
    def established(self) -> bool:
        """Whether slurmctld has ever run. Other hosts are set up only after it has."""
        # slurmdbd alone comes before it.
        earlier = {"munge", "mariadb", "slurmdbd"}
        hosts = [self.of[host] for host in self.members if "database" not in self.of[host]]
        hosts += [self.of[host] for host in self.members if _has_run(self.of[host], earlier)]
        return bool(hosts) or _has_run(self.controller, earlier)

    @property
    def locks(self) -> dict[str, dict[str, Any]]:
        """Each controller has its own, so that a failover loses none."""
        return {host: survey["controller"]["lock"] for host, survey in self.of.items() if "controller" in survey}

    @property
    def live_nodes(self) -> dict[str, dict[str, Any]]:
        return self.controller["controller"]["nodes"] or {}

    @cached_property
    def memory(self) -> dict[str, Any]:
        """The controller's record and config or, if it has been reinstalled, a member's."""
        memories = [survey["memory"] for survey in (self.controller, *self.of.values()) if "memory" in survey]
        return dict(next((memory for memory in memories if memory["record"]), memories[0]))

    @cached_property
    def keys_in_use(self) -> dict[str, str]:
        """Those of the slurm.conf that slurmctld was last given or, if none is on record, of the one on disk."""
        return Meaning.of(self.memory["applied"] or self.memory["texts"]["slurm.conf"]).keys

    @property
    def has_accounting(self) -> bool:
        return self.established and "slurmdbd" in self.keys_in_use.get("accountingstoragetype", "")

    def witness(self) -> str | None:
        """The member to ask for what a reinstalled controller has forgotten."""
        ours = [
            host for host in self.members if self.of[host]["manifest"]["services"] and "memory" not in self.of[host]
        ]
        if self.memory["record"] or not ours:
            return None
        return max(ours, key=lambda host: (self.of[host]["files"][SLURM_CONF] or {}).get("modified", 0))
