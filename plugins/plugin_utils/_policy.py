"""slurm_job_submit, and the files that it makes."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..module_utils._layout import CONFIG_FOLDER, HOME, digest, dumps
from ..module_utils._lua.fields import read_extra_fields
from . import _input, _lines
from ._input import Files
from ._policy_tests import PolicyTest, read_tests
from ._refusal import BadInput, Verdict

TESTS_RECORD = HOME + "/policy-tests.json"
_VARIABLE = "slurm_job_submit"
_MODULE_NAME = r"[A-Za-z0-9_][A-Za-z0-9_-]*([./][A-Za-z0-9_-]+)*"
# package.preload comes before any search path, so neither the script's own nor a user's LUA_PATH can hide a module.
_PREAMBLE = (
    "for _, name in ipairs({{{names}}}) do "
    'local function run(...) return assert(loadfile("{folder}/" .. name .. ".lua"))(...) end '
    'package.preload[name], package.preload[(name:gsub("%.", "/"))] = run, run '
    "end --[[ added by hpcops.slurm for the modules {digest} ]] "
)


@dataclass(frozen=True)
class LuaFile:
    # As the administrator wrote its path.
    given: str
    text: str

    def place(self, line: int | str) -> str:
        rendered = " (as rendered)" if self.given.lower().endswith(".j2") else ""
        return f"{self.given}:{line}{rendered}" if line else self.given


@dataclass(frozen=True)
class Script:
    plugin: str
    main: LuaFile
    modules: dict[str, LuaFile] = field(default_factory=dict)

    @property
    def path(self) -> str:
        return f"{CONFIG_FOLDER}/{self.plugin}.lua"

    @property
    def folder(self) -> str:
        """It sorts before the script, so that a rollback too puts the modules in place first."""
        return f"{CONFIG_FOLDER}/{self.plugin}.d"

    @property
    def deployed_modules(self) -> dict[str, LuaFile]:
        return {f"{self.folder}/{name}.lua": module for name, module in self.modules.items()}

    def texts(self) -> dict[str, str]:
        """Each file by its path, in the order of writing."""
        modules = {path: module.text for path, module in self.deployed_modules.items()}
        if not modules:
            return {self.path: self.main.text}
        # Slurm starts a new Lua only for a newer script, which the digest brings about. No line moves.
        names = ", ".join(f'"{name}"' for name in self.modules)
        preamble = _PREAMBLE.format(names=names, folder=self.folder, digest=digest(dumps(modules).encode()))
        return modules | {self.path: preamble + re.sub(r"\A#", "--#", self.main.text)}

    def in_own_words(self, message: str) -> str:
        """Name the administrator's files in a message about the deployed ones."""
        for path, file in {self.path: self.main, **self.deployed_modules}.items():
            first, *rest = re.split(re.escape(path) + r":(\d+)", message)
            message = first + "".join(file.place(line) + text for line, text in zip(rest[::2], rest[1::2], strict=True))
        return message


@dataclass(frozen=True)
class Policy:
    job_submit: Script | None = None
    cli_filter: Script | None = None
    extra_fields: dict[str, list[str]] = field(default_factory=dict)
    tests: list[PolicyTest] = field(default_factory=list)

    @property
    def scripts(self) -> list[Script]:
        return [script for script in (self.job_submit, self.cli_filter) if script]

    def texts(self) -> dict[str, str]:
        texts = {path: text for script in self.scripts for path, text in script.texts().items()}
        # It is written only once the tests have passed, so it differs for as long as they are owed a run.
        passed = dumps({"tests": digest(dumps({"tests": [vars(test) for test in self.tests]}).encode())})
        return texts | ({TESTS_RECORD: passed} if self.tests else {})

    def declared(self, script: Script | None) -> list[dict[str, Any]]:
        if not script:
            return []
        modules = list(script.deployed_modules)
        return [
            *({"path": path, "source": path} for path in modules),
            {"path": script.path, "source": script.path, "follows": modules},
        ]

    def for_role(self) -> dict[str, list[dict[str, Any]]]:
        record = {"path": TESTS_RECORD, "source": TESTS_RECORD, "mode": "0600", "quiet": True}
        return {
            "job_submit": self.declared(self.job_submit) + ([record] if self.tests else []),
            "cli_filter": self.declared(self.cli_filter),
        }

    def in_own_words(self, message: str) -> str:
        for script in self.scripts:
            message = script.in_own_words(message)
        return message


def read_policy(value: Any, files: Files, verdict: Verdict) -> Policy:
    fields = _input.record(value, _VARIABLE, ["script", "modules", "cli_filter", "extra_fields", "tests"])
    cli_filter, where = None, _VARIABLE + ".cli_filter"
    if isinstance(given := fields.get("cli_filter"), dict):
        own = _input.record(given, where, ["script", "modules"])
        cli_filter = _script("cli_filter", own, where, files, verdict)
    elif given is not None:
        cli_filter = Script("cli_filter", _file(given, where, files))
    policy = Policy(
        _script("job_submit", fields, _VARIABLE, files, verdict),
        cli_filter,
        _extra_fields(fields.get("extra_fields")),
        read_tests(fields.get("tests"), _VARIABLE + ".tests", verdict),
    )
    if policy.tests and not policy.scripts:
        raise BadInput(f"{_VARIABLE} has tests, but nothing to test; add script or cli_filter.")
    return policy


def _script(plugin: str, fields: dict[str, Any], where: str, files: Files, verdict: Verdict) -> Script | None:
    if "script" not in fields:
        if fields.get("modules"):
            raise BadInput(f"{where} has modules, but no script to require them; add script.")
        return None
    main = _file(fields["script"], where + ".script", files)
    folder = files.find(main.given, where).parent
    modules: dict[str, LuaFile] = {}

    def read(item: Any, place: str) -> None:
        if isinstance(item, dict):
            own = _input.record(item, place, ["name", "file"], ["name", "file"])
            module = _file(own["file"], place + ".file", files)
            name = _input.text(own["name"], place + ".name", _MODULE_NAME, "the name that require takes, such as a.b")
        else:
            module = _file(item, place, files)
            name = module_name(files.find(item, place), folder)
            if not re.fullmatch(_MODULE_NAME, name):
                raise BadInput(
                    f"{place} would be the module {name!r}; name it yourself, as {{name: NAME, file: FILE}}."
                )
        other = modules.setdefault(name.replace("/", "."), module)
        if other is not module:
            raise BadInput(f"{place} and {other.given} would both be the module {name}; drop or rename one.")

    _lines.each(fields.get("modules"), where + ".modules", read, verdict)
    return Script(plugin, main, dict(sorted(modules.items())))


def module_name(path: Path, script_folder: Path) -> str:
    """As Lua would name it from the script's folder or, for a file elsewhere, from its own."""
    path, script_folder = path.parent.resolve() / path.name, script_folder.resolve()
    stem = path.with_name(re.sub(r"(?i)(\.lua)?(\.j2)?$", "", path.name) or path.name)
    stem = stem.parent if stem.name == "init" and stem.parent != script_folder else stem
    return ".".join(stem.relative_to(script_folder).parts) if stem.is_relative_to(script_folder) else stem.name


def _file(value: Any, where: str, files: Files) -> LuaFile:
    return LuaFile(str(value).strip(), files.rendered(value, where))


def _extra_fields(value: Any) -> dict[str, list[str]]:
    where = _VARIABLE + ".extra_fields"
    extra = {
        key.lower(): [_input.name(*item) for item in _input.sequence(names, f"{where}.{key}")]
        for key, names in _input.mapping(value, where).items()
    }
    try:
        read_extra_fields(extra)
    except ValueError as error:
        raise BadInput(f"{_VARIABLE}.{error}.") from None
    return extra
