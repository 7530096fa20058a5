"""The Lua scripts and the SPANK stack of the variables, as the checkers take them, and their findings in words."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..module_utils import _lua
from ..module_utils._check import ERROR, Finding
from ..module_utils._layout import CONFIG_FOLDER
from ._policy import LuaFile
from ._refusal import Verdict
from ._settings import Settings
from ._spank_scripts import LUA_CONF, SCRIPT_FOLDER

PLUGSTACK = CONFIG_FOLDER + "/plugstack.conf"
SPANK = "spank_script"


@dataclass(frozen=True)
class Subject:
    # "job_submit", "cli_filter" or SPANK.
    kind: str
    path: str
    main: LuaFile
    modules: dict[str, LuaFile] = field(default_factory=dict)
    extra_fields: dict[str, list[str]] = field(default_factory=dict)

    def arguments(self) -> dict[str, Any]:
        """For the checker of its kind."""
        arguments: dict[str, Any] = {"path": self.path, "text": self.main.text}
        if self.modules:
            arguments["modules"] = {_module_file(name): module.text for name, module in self.modules.items()}
        return arguments | ({"extra_fields": self.extra_fields} if self.extra_fields else {})

    def describe(self, finding: Finding) -> str:
        files = {f"{CONFIG_FOLDER}/{_module_file(name)}": module for name, module in self.modules.items()}
        file = (files | {self.path: self.main}).get(finding.file, LuaFile(finding.file, ""))
        return f"{file.place(finding.line)}: {finding.message} [{finding.rule}]"


def subjects(settings: Settings) -> list[Subject]:
    policy = settings.policy
    return [
        Subject(one.plugin, one.path, one.main, one.modules, policy.extra_fields if one is policy.job_submit else {})
        for one in policy.scripts
    ] + [
        Subject(SPANK, f"{SCRIPT_FOLDER}/{script.name}", LuaFile(_given(script.origin), script.text))
        for script in settings.spank_lua.scripts
    ]


def check(settings: Settings, release: str | None, verdict: Verdict, hosts_follow: bool) -> None:
    """Judge them by their text. What only a host can tell is worth a warning unless one will be asked."""
    found = [
        (finding, subject.describe(finding))
        for subject in subjects(settings)
        for finding in getattr(_lua, "check_" + subject.kind)(**subject.arguments(), version=release)
    ]
    lines = {_conf_of(plugin.name): plugin.line + "\n" for plugin in settings.spank_plugins}
    if lua_line := settings.spank_lua.texts()[LUA_CONF]:
        lines[LUA_CONF] = lua_line
    stack = _lua.check_plugstack(PLUGSTACK, lines | {PLUGSTACK: f"include {_conf_of('*')}\n"})
    for finding, message in [*found, *describe_stack(settings, stack)]:
        if finding.severity == ERROR:
            verdict.errors.append(message)
        elif not (hosts_follow and finding.rule in _lua.LEFT_TO_HOSTS):
            verdict.warnings.append(message)


def describe_stack(settings: Settings, findings: Iterable[Finding]) -> list[tuple[Finding, str]]:
    origins = {_conf_of(plugin.name): f"slurm_spank_plugins ({plugin.name})" for plugin in settings.spank_plugins}
    origins[LUA_CONF] = "slurm_spank_lua_scripts"
    return [
        (one, f"{origins.get(one.file) or LuaFile(one.file, '').place(one.line)}: {one.message} [{one.rule}]")
        for one in findings
    ]


def _conf_of(name: str) -> str:
    return f"{PLUGSTACK}.d/{name}.conf"


def _module_file(name: str) -> str:
    return name.replace(".", "/") + ".lua"


def _given(origin: str) -> str:
    """An origin reads "VARIABLE (FILE)"."""
    return origin.partition(" (")[2].removesuffix(")") or origin
