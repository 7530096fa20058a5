"""The variables for Lua SPANK scripts, and the files that they make."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..module_utils._layout import CONFIG_FOLDER
from . import _input, _lines
from ._input import Files
from ._refusal import BadInput, Verdict

SOURCE_FOLDER = Path(__file__).resolve().parents[2] / "src" / "spank-lua"
SCRIPT_FOLDER = CONFIG_FOLDER + "/lua.d"
LUA_CONF = CONFIG_FOLDER + "/plugstack.conf.d/lua.conf"
_DEMO = "demo.lua"
# Slurm reads a longer line as two.
_MAX_LINE_BYTES = 4094


@dataclass(frozen=True)
class Usage:
    """The words of a plugstack line around its glob."""

    args: tuple[str, ...] = ()
    failonerror: bool = False

    def line(self, pattern: str) -> str:
        options = ["failonerror"] if self.failonerror else []
        return " ".join(["required", "lua.so", *options, f"{SCRIPT_FOLDER}/{pattern}", *self.args]) + "\n"


@dataclass(frozen=True)
class Options:
    usage: Usage = Usage()
    package: str | None = None
    demo: bool = False


@dataclass(frozen=True)
class Script:
    name: str
    text: str
    # The variable and the file that it came from, for messages.
    origin: str
    usage: Usage


@dataclass(frozen=True)
class SpankLua:
    options: Options = Options()
    # In the order in which they run.
    scripts: list[Script] = field(default_factory=list)

    def texts(self) -> dict[str, str | None]:
        """Each file by its path, in the order of writing: lua.conf switches the others on."""
        if not self.scripts:
            return {LUA_CONF: None}
        texts: dict[str, str | None] = {f"{SCRIPT_FOLDER}/{script.name}": script.text for script in self.scripts}
        return texts | {f"{SCRIPT_FOLDER}/disabled/{_DEMO}": _demo(), LUA_CONF: self._conf()}

    def declared(self, node_action: str) -> list[dict[str, Any]]:
        """Jobs load the scripts afresh, so slurmd need only hear of a script with hooks for itself."""
        return [
            {"path": path, "source": path, "notify": {"slurmd": [node_action]} if _concerns_slurmd(path, text) else {}}
            for path, text in self.texts().items()
        ]

    def _conf(self) -> str:
        usages = {script.usage for script in self.scripts}
        if len(usages) == 1:
            return usages.pop().line("*.lua")
        return "".join(script.usage.line(script.name) for script in self.scripts)


def plugstack_word(value: Any, where: str) -> str:
    return _input.text(value, where, r"[^\s#\\\x00-\x1f]+", "one word, since plugstack.conf has no quoting")


def read_options(value: Any) -> Options:
    where = "slurm_spank_lua"
    fields = _input.record(value, where, ["args", "failonerror", "package", "demo"])
    package = _input.name(fields["package"], where + ".package") if fields.get("package", "") != "" else None
    return Options(_usage(fields, where, Usage()), package, _input.boolean(fields.get("demo", False), where + ".demo"))


def read_scripts(value: Any, options: Options, files: Files, verdict: Verdict) -> SpankLua:
    scripts = {_DEMO: Script(_DEMO, _demo(), "slurm_spank_lua.demo", options.usage)} if options.demo else {}

    def read(item: Any, where: str) -> None:
        script = _script(item, where, options.usage, files)
        if script.name in scripts:
            other = scripts[script.name].origin
            raise BadInput(f"{script.origin} and {other} would both be {script.name}; rename one.")
        scripts[script.name] = script

    _lines.each(value, "slurm_spank_lua_scripts", read, verdict)
    if options.package and len({script.usage for script in scripts.values()}) > 1:
        raise BadInput(
            "slurm_spank_lua_scripts gives scripts different args or failonerror, which needs a plugstack line for "
            f"each, but {options.package} may support only one. Set them for all scripts, in slurm_spank_lua."
        )
    return SpankLua(options, [scripts[name] for name in sorted(scripts)])


def _script(item: Any, where: str, default: Usage, files: Files) -> Script:
    fields, place = {"script": item}, where
    if isinstance(item, dict):
        fields, place = _input.record(item, where, ["script", "args", "failonerror"], ["script"]), where + ".script"
    given = _input.text(fields["script"], place, expected="a file's path")
    stem = re.fullmatch(r"(\w[\w.+-]*)\.lua(\.j2)?", Path(given).name, re.ASCII | re.IGNORECASE)
    if not stem:
        raise BadInput(
            f"{place} is {_input.shown(given)}; name the file NAME.lua, or NAME.lua.j2 for a template, "
            "with letters, digits, dots, dashes and underscores."
        )
    script = Script(
        stem[1] + ".lua", files.rendered(given, place), f"{place} ({given})", _usage(fields, where, default)
    )
    if len(script.usage.line(script.name).encode()) > _MAX_LINE_BYTES:
        raise BadInput(f"{script.origin}: its args make a line of over {_MAX_LINE_BYTES} bytes; shorten them.")
    return script


def _usage(fields: dict[str, Any], where: str, default: Usage) -> Usage:
    args = [plugstack_word(*item) for item in _input.sequence(fields.get("args"), where + ".args")]
    return Usage(
        tuple(args) if "args" in fields else default.args,
        _input.boolean(fields.get("failonerror", default.failonerror), where + ".failonerror"),
    )


def _concerns_slurmd(path: str, text: str | None) -> bool:
    return path == LUA_CONF or ("/disabled/" not in path and "slurmd" in (text or ""))


def _demo() -> str:
    return (SOURCE_FOLDER / _DEMO).read_text()
