"""Mistakes that any Lua script can have."""

from typing import Dict, Iterator, Optional, Set

from .._check.model import ERROR, WARNING, Finding
from .._check.vocabulary import nearest
from .program import Program
from .tree import Node, Variable, constant

_STANDARD = """assert collectgarbage dofile error getmetatable ipairs load loadfile next pairs pcall print rawequal
    rawget rawset require select setmetatable tonumber tostring type xpcall"""
_PLAIN = ("ipairs", "next", "pairs", "pcall", "print", "tonumber", "tostring", "type")
_MAX_SUGGESTIONS = 20  # each takes a search of the whole script
# Debian and EL build some versions with older names kept, so only those that no build of a version has are listed.
_MISSING_IN = {"5.1": ("rawlen", "warn"), "5.4": ("getfenv", "setfenv"), "5.3": ("getfenv", "setfenv", "warn")}
_SOME_VERSIONS = "gcinfo getfenv loadstring module newproxy rawlen setfenv unpack warn"
_FROM_SLURM = """_get_job_env_field_name _get_job_req_field_name _get_part_rec_field _set_job_env_field
    _set_job_req_field"""


def check_loops(program: Program) -> Iterator[Finding]:
    for loop in program.all("while") + program.all("repeat"):
        condition, body = loop.kids if loop.kind == "while" else loop.kids[::-1]
        inside = list(body.walk())
        if any(_leaves(node, loop) for node in inside):
            continue
        calls = [node for node in inside if node.kind == "call"]
        is_certain = all(_comes_back(program, call.kids[0]) for call in calls)
        literal = condition.kind == "const"
        if literal and (condition.value is not None and condition.value is not False) == (loop.kind == "while"):
            why = "it has no break or return"
        elif not literal and _never_changes(condition, {node.value for node in inside if _is_set(node)}, bool(calls)):
            why = "nothing in it changes its condition"
        else:
            continue
        message = f"this loop never ends once it repeats, as {why}; Slurm would hang, so give it a way out"
        yield program.finding(loop, ERROR if is_certain else WARNING, "endless-loop", message)


def _comes_back(program: Program, callee: Node) -> bool:
    """Any other function might raise, yield or exit."""
    is_plain = callee.is_global(*_PLAIN) or callee.text.startswith(("os.", "io.", "math."))
    return is_plain or bool(program.flow.known(callee))


def _is_set(node: Node) -> bool:
    return node.kind == "name" and node.is_target


def _leaves(node: Node, loop: Node) -> bool:
    if node.kind == "break":
        while node.kind not in ("while", "repeat", "for"):
            node = node.parent
        return node is loop
    if node.kind == "call":
        return node.kids[0].text in ("error", "assert", "os.exit", "coroutine.yield")
    return node.kind in ("return", "goto")


def _never_changes(condition: Node, assigned: Set[Variable], body_calls: bool) -> bool:
    for node in condition.walk():
        if node.kind == "name":
            variable = node.value
            set_elsewhere = variable.is_global or len({write.function for write in variable.writes} - {node.function})
            if variable in assigned or (body_calls and set_elsewhere):
                return False
        elif node.kind not in ("const", "paren", "binary", "unary") or node.value == "#":
            return False
    return any(node.kind == "name" for node in condition.walk())


def check_calls(program: Program) -> Iterator[Finding]:
    """Calls of a global that nothing defines."""
    provided = set(f"{_STANDARD} {_SOME_VERSIONS} {_FROM_SLURM}".split()) - set(_MISSING_IN.get(program.lua or "", ()))
    seen: Dict[Variable, Optional[str]] = {}
    for call in () if program.loads_code else program.all("call"):
        callee = call.kids[0]
        variable = callee.value
        if callee.kind != "name" or not variable.is_global or variable.sources or variable.name in provided:
            continue
        if variable not in seen:
            mend = _mend(program, variable.name) if len(seen) < _MAX_SUGGESTIONS else "define it"
            seen[variable] = None if any(read.is_tested for read in variable.reads) else mend
        if seen[variable]:
            unless = ", unless a module defines it" if program.outside else ""
            message = f"there is no function {variable.name}{unless}, so this raises an error; {seen[variable]}"
            yield program.finding(call, WARNING if program.outside else ERROR, "undefined-function", message)


def _mend(program: Program, name: str) -> str:
    defined = {node.value.name: node for node in program.all("name") if node.is_target and constant(node.source)}
    if name in defined:
        return f"the local on line {defined[name].line} is not visible here, so define it further up"
    close = nearest(name, (*sorted(defined), *_STANDARD.split()))
    return f"did you mean {close}?" if close else "define it"
