"""Which hosts lack the Lua SPANK plugin, and which one compiles it for each kind of host."""

from functools import cache
from typing import Any

from ..module_utils._layout import digest, dumps
from ._discovery import Survey
from ._refusal import Verdict, by_message
from ._settings import Settings
from ._spank_scripts import LUA_CONF, SOURCE_FOLDER


@cache
def sources() -> dict[str, str]:
    paths = [SOURCE_FOLDER / "Makefile", *sorted(SOURCE_FOLDER.glob("*.[ch]"))]
    return {path.name: path.read_text() for path in paths}


def key_of(survey: Survey, package: str | None) -> str:
    """Hosts with one key can share one build."""
    return _key(survey["platform"], survey["arch"], survey["version"], package)


def users(settings: Settings, surveys: dict[str, Survey]) -> list[str]:
    roles = {"compute", "submit"} if settings.spank_lua.scripts else set()
    return [host for host in surveys if roles & settings.hosts[host].roles]


def lacking(settings: Settings, surveys: dict[str, Survey]) -> list[str]:
    return [host for host in users(settings, surveys) if not _has_plugin(settings, surveys[host])]


def objection(settings: Settings, survey: Survey) -> str | None:
    plugin = survey["spank_lua"]
    if survey["version"] and not plugin["path"]:
        return "no folder of PluginDir exists, so the Lua SPANK plugin has no place."
    if plugin["is_foreign"] and not settings.spank_lua.options.package:
        mend = "To keep it, name its package in slurm_spank_lua.package; to get ours, remove it."
        return f"{plugin['path']} is not this collection's Lua SPANK plugin. {mend}"
    return None


def check(settings: Settings, surveys: dict[str, Survey], verdict: Verdict) -> None:
    objections = ((host, objection(settings, surveys[host])) for host in lacking(settings, surveys))
    verdict.errors += by_message((host, why) for host, why in objections if why)


def plan_plugin(settings: Settings, surveys: dict[str, Survey], rehearsals: dict[str, Any]) -> dict[str, Any]:
    """The hosts that are to get the plugin, which is installed like a package: before any file names it."""
    hosts = lacking(settings, surveys)
    # Only check mode rehearses on this plan. There slurmd would stop at the line for a plugin that is yet to come.
    for call in (rehearsals[host] for host in hosts if host in rehearsals):
        call["writes"] = [path for path in call["writes"] if path != LUA_CONF]
        call["removals"] = [*call["removals"], LUA_CONF]
    return {host: {"package": settings.spank_lua.options.package} for host in hosts}


def compilers(settings: Settings, surveys: dict[str, Survey], hosts: list[str]) -> list[str]:
    """One host to ask for each kind among `hosts`. A compute node compiles only if no other host can."""
    package = settings.spank_lua.options.package

    def preference(host: str) -> tuple[bool, bool, bool, str]:
        roles = settings.hosts[host].roles
        return not _has_plugin(settings, surveys[host]), "controller" not in roles, "compute" in roles, host

    chosen: dict[str, str] = {}
    for host in sorted((host for host, survey in surveys.items() if survey["spank_lua"]["path"]), key=preference):
        chosen.setdefault(key_of(surveys[host], package), host)
    return sorted({chosen[key_of(surveys[host], package)] for host in hosts})


def _has_plugin(settings: Settings, survey: Survey) -> bool:
    return bool(survey["spank_lua"]["key"] == key_of(survey, settings.spank_lua.options.package))


@cache
def _key(platform: str, architecture: str, slurm: str | None, package: str | None) -> str:
    return digest(dumps({"for": [platform, architecture, slurm], "from": package or sources()}).encode())
