"""slurm_files: any other file beside slurm.conf."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._grammar import GrammarError, Pair, parse, render
from ...module_utils._layout import CONFIG_FOLDER, digest
from .. import _input
from .._input import MAX_FILE_BYTES, Files
from .._refusal import BadInput, Verdict
from .programs import Program, in_lines, script_text
from .texts import HEADER, from_data

WHERE = "slurm_files"
ACCT_GATHER = "acct_gather.conf"
PASSWORDS = f"{CONFIG_FOLDER}/acct_gather-passwords.conf"
_SOURCES = ("src", "content", "data")
_KEYS = (*_SOURCES, "secret", "hosts", "syntax_check")
_ROLES = ("controller", "compute", "login", "all")
_NAME = r"\w[\w.+-]*(/\w[\w.+-]*)*"
# What other variables make, by a pattern of the name.
_TAKEN = {
    r"slurm\.conf": "slurm_config",
    r"cgroup\.conf": "slurm_cgroup_config",
    r"gres\.conf": "slurm_gres_config",
    r"slurmdbd(-password)?\.conf": "slurmdbd_config",
    r"plugstack\.conf(\.d(/.*)?)?": "slurm_spank_plugins",
    r"lua\.d(/.*)?": "slurm_spank_lua_scripts",
    r"(job_submit|cli_filter)\.(lua|d(/.*)?)": "slurm_job_submit",
    r"scripts(/.*)?": "slurm_scripts",
    r"slurm\.key": "slurm_auth_key",
    r"jwt_hs256\.key": "slurm_jwt_key",
    r"acct_gather-passwords\.conf": f"{WHERE}.{ACCT_GATHER}",
}


@dataclass(frozen=True)
class Further:
    """A config file other than slurm.conf, cgroup.conf and gres.conf."""

    text: str
    origin: str
    # Whether its lines are those of a text that the administrator wrote.
    numbered: bool = True

    def place(self, line: int) -> str:
        return f"{self.origin}, line {line}" if self.numbered and line else self.origin


@dataclass(frozen=True)
class Secret:
    """A file that only root and SlurmUser may read. Its content is kept nowhere: see secret_contents()."""

    origin: str
    digest: str
    hosts: tuple[str, ...] = ("controller", "compute")
    # What the checks and the rehearsal get in its place.
    stand_in: str = ""


@dataclass
class SiteFiles:
    # By name.
    config: dict[str, Further] = field(default_factory=dict)
    programs: list[Program] = field(default_factory=list)
    # By path.
    secrets: dict[str, Secret] = field(default_factory=dict)


def read_files(value: Any, files: Files, verdict: Verdict) -> SiteFiles:
    return _read(value, files, verdict)[0]


def secret_contents(value: Any, files: Files) -> dict[str, bytes]:
    """The secret files by path, read anew by the one task that may hold them."""
    return _read(value, files, Verdict())[1]


def _read(value: Any, files: Files, verdict: Verdict) -> tuple[SiteFiles, dict[str, bytes]]:
    found, contents = SiteFiles(), dict[str, bytes]()
    if value and not isinstance(value, dict):
        raise BadInput(f"{WHERE} is no mapping; give each file under its name, as in {{oci.conf: files/oci.conf}}.")
    given = {name: item for name, item in (value or {}).items() if item is not None}
    for name in sorted(given):
        try:
            _check_name(name, given)
            contents.update(_add(found, name, _long_form(given[name], f"{WHERE}.{name}"), files))
        except BadInput as error:
            verdict.errors.append(str(error))
    return found, contents


def _check_name(name: str, given: dict[str, Any]) -> None:
    if not re.fullmatch(_NAME, name, re.ASCII):
        raise BadInput(f"{WHERE} has the key {_input.shown(name)}; give a path below {CONFIG_FOLDER}, as in oci.conf.")
    for pattern, variable in _TAKEN.items():
        if re.fullmatch(pattern, name):
            raise BadInput(f"{WHERE}.{name} is a place that {variable} fills; use that, or choose another name.")
    for folder in (name[: slash.start()] for slash in re.finditer("/", name)):
        if folder in given:
            raise BadInput(f"{WHERE} has {folder} both as a file and as the folder of {name}; rename one.")


def _long_form(item: Any, where: str) -> dict[str, Any]:
    if isinstance(item, str):
        item = {"content" if "\n" in item else "src": item}
    elif not isinstance(item, dict) or not any(key.lower() in _KEYS for key in item):
        item = {"data": item}
    fields = _input.record(item, where, _KEYS)
    if sum(key in fields for key in _SOURCES) != 1:
        raise BadInput(f"{where} takes exactly one of src (a file), content (its text) and data; give one.")
    if not isinstance(fields.get("content", ""), str) or not isinstance(fields.get("data", {}), dict | list):
        raise BadInput(f"{where} must be a file's path, text under content, or a mapping or list under data.")
    return fields


def _add(found: SiteFiles, name: str, fields: dict[str, Any], files: Files) -> Iterator[tuple[str, bytes]]:
    """Add one file, and yield what is secret in it."""
    where, path = f"{WHERE}.{name}", f"{CONFIG_FOLDER}/{name}"
    is_secret = _input.boolean(fields.get("secret", False), where + ".secret") and name != ACCT_GATHER
    if "hosts" in fields and not is_secret:
        raise BadInput(f"{where}.hosts is only for a secret file, since every host gets the others; remove it.")
    if "src" in fields and "=" in str(fields["src"]) and not files.exists(str(fields["src"])):
        raise BadInput(f"{where} names no file; if it is the text itself, put it under content.")
    origin = f"{where} ({fields['src']})" if "src" in fields else where
    if is_secret:
        is_plain_file = "src" in fields and not str(fields["src"]).lower().endswith(".j2")
        content = files.binary(fields["src"], where) if is_plain_file else _text(name, fields, files).encode()
        if not content:
            raise BadInput(f"{origin} is empty; is it the right file?")
        found.secrets[path] = Secret(origin, digest(content), _roles(fields, where))
        yield path, content
        return
    text = _text(name, fields, files)
    if text.lstrip().startswith("#!") and not name.endswith((".lua", ".conf", ".yaml")):
        checked = _input.boolean(fields.get("syntax_check", True), where + ".syntax_check")
        found.programs.append(Program(origin, path, script_text(text, origin), (), checked))
        return
    if name == ACCT_GATHER:
        text, passwords, stand_in = _without_passwords(text, origin)
        if passwords:
            found.secrets[PASSWORDS] = Secret(origin, digest(passwords), stand_in=stand_in)
            yield PASSWORDS, passwords
    found.config[name] = Further(text, origin, "data" not in fields)


def _text(name: str, fields: dict[str, Any], files: Files) -> str:
    where = f"{WHERE}.{name}"
    if "data" in fields:
        text = from_data(name, fields["data"], where)
    elif "src" in fields:
        text = files.rendered(fields["src"], where)
    else:
        text = fields["content"].removeprefix("\ufeff")
    if len(text.encode()) > MAX_FILE_BYTES:
        raise BadInput(f"{where} makes more than {MAX_FILE_BYTES >> 20} MiB of text; is it the right file?")
    return in_lines(text)


def _roles(fields: dict[str, Any], where: str) -> tuple[str, ...]:
    named = _input.sequence(fields.get("hosts"), where + ".hosts")
    pattern, expected = f"(?i)(slurm_)?({'|'.join(_ROLES)})", "one of " + ", ".join(_ROLES)
    roles = tuple(_input.text(*item, pattern, expected).lower().removeprefix("slurm_") for item in named)
    return roles or Secret.hosts


def _without_passwords(text: str, origin: str) -> tuple[str, bytes, str]:
    """The file with an Include for its passwords, the included file, and a stand-in for that.

    Comments go too, since they may hold an old password. The other lines keep their numbers.
    """
    try:
        lines = parse(text)
    except GrammarError as error:
        raise BadInput(f"{origin}, line {error.line}: {error.message}.") from None
    public, hidden = [""] * text.count("\n"), list[Pair]()
    for line in lines:
        if len(line.pairs) > 1:
            raise BadInput(f"{origin}, line {line.number}, holds more than one setting; give each a line of its own.")
        if "pass" in line.pairs[0].key.lower():
            public[line.number - 1] = "" if hidden else f"Include {PASSWORDS}"
            hidden.append(line.pairs[0])
        else:
            public[line.number - 1] = _line(*line.pairs[0])
    public[0] = public[0] or HEADER
    passwords = "".join(_line(*pair) + "\n" for pair in hidden)
    return "\n".join([*public, ""]), passwords.encode(), "".join(f"{pair.key}=hidden\n" for pair in hidden)


def _line(key: str, value: str) -> str:
    """Slurm reads a double quote within a bare value, which render() will not write."""
    if re.fullmatch(r'[^\s"]\S*', value) and key.lower() != "include":
        return key + "=" + re.sub(r"([\\#])", r"\\\1", value)
    return render([(key, value)])
