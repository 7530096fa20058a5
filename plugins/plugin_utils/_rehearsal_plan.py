"""Which daemons rehearse a change, on which hosts and with which files."""

from typing import Any

from ..module_utils._layout import CONFIG_FOLDER, SLURMDBD_CONF
from ._lines import stated_keys
from ._settings import Settings
from ._surveys import Surveys
from ._work import Work


def plan_rehearsals(
    settings: Settings,
    surveys: Surveys,
    works: dict[str, Work],
    healthy: set[str],
    served: list[str],
    is_changing: bool,
) -> dict[str, dict[str, Any]]:
    """The controller rehearses whatever it is about to read, and so does one node of each kind."""
    calls: dict[str, dict[str, Any]] = {}
    kinds = set()
    # Served nodes outside --limit have been surveyed to stand for the others.
    samples = {host.name: Work() for host in settings.having("served_node") if host.name in surveys.of}
    for name, work in (samples | works).items():
        host, survey = settings.hosts[name], surveys.of[name]
        writes = [file.path for file in work.writes if _is_config(file.path) and not file.secret]
        removals = [path for path in work.removals if _is_config(path)]
        if "served" in host.roles and (writes or removals or is_changing):
            writes = list(dict.fromkeys([*served, *writes]))
        daemons = []
        if "controller" in host.roles and (writes or removals or work.actions.get("slurmctld")):
            daemons.append("slurmctld")
        if SLURMDBD_CONF in (file.path for file in work.writes):
            daemons.append("slurmdbd")
        if "compute" in host.roles and (writes or removals):
            hardware = tuple(value for key, value in sorted(survey["hardware"].items()) if key != "RealMemory")
            stated = stated_keys(host, settings.nodes).get("gres")
            gpus = str(survey.get("gpus"))
            kind = (
                survey["platform"],
                survey["version"],
                hardware,
                stated and stated.value,
                gpus,
                name in healthy,
            )
            daemons += ["slurmd"] if kind not in kinds else []
            kinds.add(kind)
        # In check mode, the plugin that the new config names may be yet to come.
        if daemons and survey["version"] and not survey.get("awaits_jwt"):
            calls[name] = {"daemons": daemons, "writes": writes, "removals": removals, "node_name": host.node_name}
    return calls


def _is_config(path: str) -> bool:
    return path.startswith(CONFIG_FOLDER + "/") and path != SLURMDBD_CONF
