"""The options that a Lua SPANK script adds to srun, sbatch and salloc."""

import re
from typing import Dict, Iterator, List, Optional, Set, Tuple

from .._check.model import ERROR, WARNING, Finding
from .._check.vocabulary import suggestion
from .flow import Known
from .formats import is_number
from .program import Program
from .spank_api import HOOKS, MAX_OPTION_NAME, OPTION_KEYS
from .tree import Node, constant, string

Problem = Tuple[str, str]


class Options:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._lists = program.flow.literals(program.variable("spank_options"), "table")
        self._calls = [
            call
            for call in program.all("call")
            if program.flow.only(call.kids[0]) == Known("handle", "register_option") and call.arguments[1:]
        ]
        declared = [value for table in self._lists for value in program.flow.members(table)]
        tables = {value for value in declared if isinstance(value, Node) and value.kind == "table"}
        tables.update(table for call in self._calls for table in program.flow.literals(call.arguments[1], "table"))
        self._tables = sorted(tables, key=lambda table: (table.file, table.line))
        named = (value for table in self._tables for value in program.flow.members(table, "cb"))
        self._callbacks = [value for value in named if isinstance(value, Node)]
        program.callbacks.update(filter(None, map(string, self._callbacks)))

    def callbacks(self) -> List[Node]:
        by_name = [function for name in self._program.callbacks for function in self._program.functions(name)]
        return by_name + [value for value in self._callbacks if value.kind == "function"]

    def check(self) -> Iterator[Finding]:
        program = self._program
        for target in program.variable("spank_options").writes:
            value = constant(target.source)
            entries = value.kids if value and value.kind == "table" else []
            is_flat = any(
                string(key) is not None or entry.kind == "const" for key, entry in zip(entries[::2], entries[1::2])
            )
            if is_flat or (value and value.kind != "table" and not value.is_nil):
                message = "spank_options must be a list of tables, as { {name = ..., usage = ...} }"
                yield program.finding(target, ERROR, "option", message)
        for call in self._calls:
            hooks = [hook for hook in HOOKS if call.function in program.functions(hook)]
            if hooks and "slurm_spank_init" not in hooks:
                message = f"Slurm takes no option in {hooks[0]}; register it in slurm_spank_init"
                yield program.finding(call, ERROR, "option", message)
        seen: Set[Optional[str]] = set()
        for table in self._tables:
            written = {string(key): value for key, value in zip(table.kids[::2], table.kids[1::2])}
            name = string(written.get("name"))
            for severity, message in self._problems(table, written):
                yield program.finding(table, severity, "option", f"option {name or '(no name)'}: {message}")
            if name and name in seen:
                yield program.finding(table, WARNING, "option", f"option {name}: it is defined twice; keep one")
            seen.add(name)

    def _problems(self, table: Node, written: Dict[Optional[str], Node]) -> Iterator[Problem]:
        for key in ("name", "usage"):
            if not self._program.flow.members(table, key) and key not in written:
                yield ERROR, f"the plugin refuses it without {key}; add that"
        for other in filter(None, written):
            if other not in OPTION_KEYS:
                yield WARNING, f"the plugin ignores the key {other}; {suggestion(other, OPTION_KEYS, '')}"
        name = string(written.get("name"))
        if name is not None and (not re.fullmatch(r"[^-=:\s][^=:\s]*", name) or len(name) > MAX_OPTION_NAME):
            yield ERROR, f"give a name of 1 to {MAX_OPTION_NAME} characters with no leading dash, space, = or :"
        literals = {key: constant(written.get(key)) for key in OPTION_KEYS}
        for key, literal in literals.items():
            problem = _bad_value(key, literal) if literal and not literal.is_nil else None
            if problem:
                yield problem
        if "cb" in written:
            yield from self._check_callback(written["cb"])

    def _check_callback(self, value: Node) -> Iterator[Problem]:
        program, name = self._program, string(value)
        severity = WARNING if program.loads_code else ERROR
        if name is not None and not program.variable(name).sources:
            defined = tuple(sorted(name for name in program.globals if program.functions(name)))
            mend = suggestion(name, defined, "define it, and not as local")
            yield severity, f"cb names {name}, which is no global function, so the plugin refuses it; {mend}"
        elif value.kind == "name" and value.value.is_global and not value.value.sources:
            yield severity, f"cb is nil, as nothing defines {value.text} before it; define that first"


def _bad_value(key: str, literal: Node) -> Optional[Problem]:
    value = literal.value if literal.kind == "const" else literal
    number = float(value) if isinstance(value, str) and re.fullmatch("[0-9]+", value.strip()) else value
    if key in ("name", "usage", "arginfo") and not isinstance(value, (str, float)):
        return ERROR, f"{key} must be a string"
    if key == "has_arg" and number not in (0, 1, 2):
        return ERROR, "has_arg must be 0 (none), 1 (required), 2 (optional) or a boolean"
    if key == "val" and not (isinstance(value, float) or (isinstance(value, str) and is_number(value))):
        return WARNING, "val is no number, so the callback does not get it; give a number or leave it out"
    if key == "cb" and not isinstance(value, str) and literal.kind != "function":
        return ERROR, "cb must be a function or its name"
    return None
