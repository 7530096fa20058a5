"""The two stages that supply the Lua SPANK plugin: "compile" on one host of each kind, then "plugin" on all.

They come after the packages, when a new host's Slurm is known, and before the plan is made again.
"""

from typing import Any

from . import _spank_supply
from ._discovery import Survey
from ._planning import latest_surveys
from ._refusal import by_message
from ._run import DONE, FAILED, Run

MODULE = "spank_lua_plugin"


def receivers(run: Run, planned: dict[str, Any]) -> list[str]:
    if not planned:
        return []
    settings, surveys = run.get("settings"), _answered(run)
    hosts = _spank_supply.lacking(settings, {host: surveys[host] for host in planned if host in surveys})
    # An objection that shows only once Slurm is installed is raised by the next plan.
    return [host for host in hosts if not _spank_supply.objection(settings, surveys[host])]


def compilers(run: Run, planned: dict[str, Any]) -> list[str]:
    hosts = receivers(run, planned)
    return _spank_supply.compilers(run.get("settings"), _answered(run), hosts) if hosts else []


def compile_arguments(run: Run, host: str) -> dict[str, Any]:
    package = run.get("settings").spank_lua.options.package
    return _target(run, host, package) | {"sources": _spank_supply.sources(), "package": package}


def place_arguments(run: Run, host: str) -> dict[str, Any]:
    target = _target(run, host, run.get("calls/plugin", host)["package"])
    supplies = {
        made["build"]: made["supply"] for outcome in run.outcomes("compile").values() for made in outcome.results
    }
    return target | {"supply": supplies[target["build"]]}


def refusal(run: Run) -> str | None:
    """A host that cannot take the plugin is left out like any broken host, unless none can."""
    compiles = run.outcomes("compile")
    failed = {host: outcome for host, outcome in compiles.items() if outcome.status != DONE}
    if compiles and not failed:
        failed = {host: outcome for host, outcome in run.outcomes("plugin").items() if outcome.status == FAILED}
        if failed and _works_somewhere(run):
            return None
    return "\n".join(by_message((host, outcome.message) for host, outcome in failed.items())) or None


def _works_somewhere(run: Run) -> bool:
    settings, surveys = run.get("settings"), _answered(run)
    return _spank_supply.lacking(settings, surveys) != _spank_supply.users(settings, surveys)


def _answered(run: Run) -> dict[str, Survey]:
    return {host: outcome.results[0] for host, outcome in latest_surveys(run).items() if outcome.status == DONE}


def _target(run: Run, host: str, package: str | None) -> dict[str, Any]:
    outcomes = (run.get("outcomes/" + stage, host) for stage in ("install", "survey", "consult", "witness"))
    survey = next(filter(None, outcomes)).results[-1]["survey"]
    return {"build": _spank_supply.key_of(survey, package), "path": survey["spank_lua"]["path"]}
