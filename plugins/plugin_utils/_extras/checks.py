"""Judge the site's scripts and further files, beyond what the checker knows of Slurm's key=value files."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from ...module_utils._check.vocabulary import FILE_KINDS
from ...module_utils._grammar import INCLUDE, Line, include_path, scan, walk
from ...module_utils._layout import CONFIG_FOLDER, SLURM_CONF, digest
from ...module_utils._lua.lexer import LuaSyntaxError
from ...module_utils._lua.parser import parse
from .. import _input
from .._changes import NAMESPACE_FILES, Change
from .._config_files import ConfigFiles
from .._harms import GUARDED_KEYS, Harm
from .._refusal import Verdict, by_message
from .._settings import Settings
from .._surveys import Surveys
from . import Extras, Further, syntax
from .texts import YAML_ENDINGS

# The files that Slurm reads by name, and the first release that does.
_READ_SINCE = {
    **dict.fromkeys((*FILE_KINDS, "burst_buffer.lua", "jobcomp.lua"), "22.05"),
    "scrun.lua": "23.02",
    "rpc_queue.yaml": "24.05",
    "resources.yaml": "25.05",
    "topology.yaml": "25.05",
    "namespace.yaml": "25.11",
}
_TOPOLOGY_TYPES = ("tree", "block", "flat", "ring", "torus3d")


def check(
    settings: Settings, files: ConfigFiles, release: str, verdict: Verdict, surveys: Surveys | None = None
) -> None:
    extras = settings.extras
    _check_scripts(settings, surveys, verdict)
    if surveys:
        _check_interpreters(settings, surveys, verdict)
    included = _check_includes(extras, files, verdict)
    for name, file in extras.files.config.items():
        verdict.errors += _content_errors(name, file)
        if release < _READ_SINCE.get(name, ""):
            verdict.warnings.append(f"{file.origin}: Slurm {release} ignores it; it needs {_READ_SINCE[name]}.")
        elif name not in (*_READ_SINCE, *included) and (meant := _input.nearest(name, _READ_SINCE, 0.85)):
            verdict.warnings.append(f"{file.origin}: Slurm reads no file of that name; did you mean {meant}?")
    if settings.control.configless:
        verdict.errors += [
            f"slurm_config.Include is {name}, but the controller serves no file in a folder, and slurmd would wait "
            f"for it; include it as {CONFIG_FOLDER}/{name}."
            for name in extras.files.config
            if "/" in name and f"\nInclude {name}\n" in files.texts[SLURM_CONF]
        ]
    for path, secret in extras.files.secrets.items():
        name = path.removeprefix(CONFIG_FOLDER + "/")
        if name in _READ_SINCE or (name in included and not secret.stand_in):
            verdict.errors.append(
                f"{secret.origin} is secret, but users' commands must be able to read it, and Slurm hands such files "
                "to any host; remove secret."
            )
    if release < "24.05" and "profileinfluxdbpass=" in "".join(extras.stand_ins.values()).lower():
        verdict.warnings.append(
            f"slurm_files.acct_gather.conf: Slurm {release} may show ProfileInfluxDBPass to anyone who runs "
            "`scontrol show config`; give that account no right but to write profiles."
        )
    if extras.topology and "topology.conf" not in files.further:
        verdict.warnings.append("slurm_topology is not in force yet, since too few of its nodes have been seen.")


def harms(changes: list[Change]) -> list[Harm]:
    """No rehearsal can see these."""
    return [
        Harm(f"change:{change.kind}", True, f"{change.kind} would change: running jobs might start no further step.")
        for change in changes
        if change.kind in NAMESPACE_FILES and change.old
    ]


def _check_scripts(settings: Settings, surveys: Surveys | None, verdict: Verdict) -> None:
    debian = [host for host, survey in surveys.of.items() if survey["family"] == "debian"] if surveys else []
    roles_with_dash = {role for host in debian for role in settings.hosts[host].roles}
    for program, role in settings.extras.programs:
        for fault in syntax.faults(program):
            if not fault.only_with_dash or (role or "all") in roles_with_dash:
                verdict.errors.append(fault.message)
            elif not surveys:
                verdict.warnings.append(fault.message)


def _check_interpreters(settings: Settings, surveys: Surveys, verdict: Verdict) -> None:
    """An error where this run brings the lack about. A node that has broken since stops no run."""
    found: dict[bool, list[tuple[str, str]]] = {True: [], False: []}
    for runner in settings.extras.runners:
        for program in runner.programs:
            is_ours, needs = program.text is not None, program.needs
            path, wanted = program.path if is_ours else runner.path, digest((program.text or runner.text).encode())
            message = f"{program.origin} needs {needs}, which is missing here or not executable; install it."
            for host, survey in surveys.of.items():
                # On a host with no Slurm yet, it may come with the packages.
                lacks = survey["version"] and needs in survey["lacking"]["program"]
                if lacks and runner.kind.role in settings.hosts[host].roles:
                    found[survey["manifest"]["files"].get(path) != wanted].append((host, message))
    verdict.errors += by_message(found[True])
    verdict.warnings += by_message(found[False])


def _check_includes(extras: Extras, files: ConfigFiles, verdict: Verdict) -> set[str]:
    """Return the names of the included files. What the plan itself works with cannot be hidden in one."""
    if not extras.files.config and not extras.files.secrets:
        return set()
    texts = files.texts
    for line in walk(SLURM_CONF, texts.__getitem__):
        if isinstance(line, Line) and line.file != SLURM_CONF:
            key = line.pairs[0].key
            if key.lower() in GUARDED_KEYS or key.lower() in files.keys:
                place = files.origin(line.file, line.number, key)
                verdict.errors.append(f"{place}: {key} is a key that the run must know; move it to slurm_config.")
    return {
        include_path(line.pairs[0].value, SLURM_CONF, files.value("ClusterName") or "").removeprefix(
            CONFIG_FOLDER + "/"
        )
        for text in texts.values()
        if re.search("(?im)^include", text)
        for line in scan(text)
        if isinstance(line, Line) and line.pairs[0].key == INCLUDE
    }


def _content_errors(name: str, file: Further) -> Iterator[str]:
    if name.endswith(".lua"):
        errors = [_lua_error(file.text, version) for version in ("5.1", "5.4")]
        if errors[0] and errors[1]:
            yield f"{file.place(errors[1].line)}: {errors[1]}"
    elif name.endswith(YAML_ENDINGS):
        try:
            documents = list(yaml.safe_load_all(file.text))
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            yield f"{file.place(mark.line + 1 if mark else 0)}: not valid YAML: {getattr(error, 'problem', error)}."
        else:
            if name == "topology.yaml":
                yield from (f"{file.origin}: {words}." for words in _topology_errors(next(iter(documents), None)))


def _lua_error(text: str, version: str) -> LuaSyntaxError | None:
    try:
        parse("", text, version, {})
    except LuaSyntaxError as error:
        return error
    return None


def _topology_errors(topologies: Any) -> Iterator[str]:
    if not topologies or not isinstance(topologies, list) or not all(isinstance(one, dict) for one in topologies):
        yield "it must be a list of topologies, each starting with '- topology: NAME'"
        return
    for number, one in enumerate(topologies, 1):
        if "topology" not in one:
            yield f"item {number} has no name; add 'topology: NAME'"
        if sum(one.get(kind) not in (None, False) for kind in _TOPOLOGY_TYPES) != 1:
            yield f"item {number} must have exactly one of {', '.join(_TOPOLOGY_TYPES)}"
