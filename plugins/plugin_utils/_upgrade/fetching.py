"""What hosts are asked to fetch, and the Lua SPANK plugin that goes with it."""

from typing import Any

from ...module_utils._client import values_in
from .. import _spank_supply
from .._deliveries import install_call
from .._discovery import Survey
from .._parts import Call
from .._run import DONE, Run
from .._settings import Settings
from .._surveys import Surveys

MODULE = "upgrade_prepare"
FETCH, COMPILE = "upgrade.fetch", "upgrade.compile"


def ask(run: Run, installs: dict[str, dict[str, Any]], further: list[str]) -> None:
    """Note each host's request. `installs` has its repository and versions, as the plan of site.yml has."""
    settings: Settings = run.get("settings")
    surveys: Surveys = run.get("surveys")
    package = settings.spank_lua.options.package
    guesses = {host: install["packages"]["versions"][0] for host, install in installs.items()}
    compiling = [] if package else _compilers(settings, _as_upgraded(surveys, guesses), list(installs))
    config = values_in(surveys.memory["texts"]["slurm.conf"] or "")
    paths = [plugin.path for plugin in settings.spank_plugins] + ["lua.so"] * bool(package)
    for host, install in installs.items():
        roles = settings.hosts[host].roles
        request = {
            "repository": install["repository"],
            "versions": install["packages"]["versions"],
            "further": further + [package] * bool(package),
            "compiles": host in compiling,
        }
        details = {
            "request": request,
            "spank_paths": paths if roles & {"compute", "submit"} else [],
            "plugin_folders": [folder for value in config("PluginDir")[-1:] for folder in value.split(":")],
            "spool": ["/var/spool/slurmd", *config("SlurmdSpoolDir")][-1] if "compute" in roles else "",
        }
        run.put("upgrade/fetch", details, host)


def fetch_call(run: Run, host: str) -> Call:
    return Call(
        MODULE, {"step": "fetch", "details": run.get("upgrade/fetch", host)}, uploads=install_call(run, host)[1]
    )


def fetched(run: Run) -> dict[str, dict[str, Any]]:
    return {host: outcome.results[0] for host, outcome in run.outcomes(FETCH).items() if outcome.status == DONE}


def plan_plugin(run: Run, hosts: list[str]) -> list[str]:
    """Choose who compiles it, and return those of `hosts` that need a new one."""
    settings: Settings = run.get("settings")
    surveys = _as_upgraded(run.get("surveys"), {host: found["version"] for host, found in fetched(run).items()})
    lacking = _spank_supply.lacking(settings, {host: surveys[host] for host in hosts})
    compilers = _compilers(settings, surveys, hosts)
    needs = dict.fromkeys(compilers, False) | dict.fromkeys(lacking, True)
    for host, is_lacking in needs.items():
        key = _spank_supply.key_of(surveys[host], settings.spank_lua.options.package)
        target = {"build": key, "path": surveys[host]["spank_lua"]["path"]}
        run.put("upgrade/plugin", (target, is_lacking), host)
    run.put("upgrade/compilers", compilers)
    return lacking


def compile_call(run: Run, host: str) -> Call:
    details = {"sources": _spank_supply.sources(), "package": run.get("settings").spank_lua.options.package}
    return Call(MODULE, {"step": "compile", "details": run.get("upgrade/plugin", host)[0] | details})


def switch_call(run: Run, host: str, services: list[dict[str, Any]]) -> Call:
    target, is_lacking = run.get("upgrade/plugin", host, default=({}, False))
    made = (result for outcome in run.outcomes(COMPILE).values() for result in outcome.results)
    plugin = next(target | one for one in made if one["build"] == target["build"]) if is_lacking else None
    details = {
        "repository": run.get("upgrade/fetch", host)["request"]["repository"],
        "plugin": plugin and {key: plugin[key] for key in ("build", "path", "supply")},
        "services": services,
        "version": run.get("outcomes/" + FETCH, host).results[0]["version"],
    }
    return Call("upgrade_host", {"step": "switch", "details": details})


def _as_upgraded(surveys: Surveys, versions: dict[str, str]) -> dict[str, Survey]:
    def upgraded(survey: Survey, version: str) -> Survey:
        plugin = survey.get("spank_lua", {})
        # A survey finds no plugin folder while the packages are half installed. The host then chooses it.
        return survey | {"version": version, "spank_lua": plugin | {"path": plugin.get("path") or "lua.so"}}

    return surveys.of | {host: upgraded(surveys.of[host], version) for host, version in versions.items()}


def _compilers(settings: Settings, surveys: dict[str, Survey], hosts: list[str]) -> list[str]:
    lacking = _spank_supply.lacking(settings, {host: surveys[host] for host in hosts})
    return _spank_supply.compilers(settings, surveys, lacking) if lacking else []
