"""Hooks, names and results in a Lua SPANK script."""

import difflib
from typing import Iterator, List, Optional

from .._check.model import ERROR, WARNING, Finding
from .._check.vocabulary import suggestion
from .entries import looks_like_failure
from .flow import Known
from .program import Program
from .spank_api import CONSTANTS, CONTEXTS, HANDLE_FIELDS, HOOKS, ITEMS, ITEMS_WITH_ID, LOGGERS, METHODS
from .tree import Node, constant, returns, string

_LISTED = "spank-lua(8) lists them"


def check_hooks(program: Program) -> Iterator[Finding]:
    for node in program.all("name"):
        variable, name = node.value, node.value.name
        if not node.is_target or not node.source or variable.reads:
            continue
        if name in (*HOOKS, "spank_options"):
            if not variable.is_global:
                yield program.finding(
                    node, ERROR, "unknown-hook", f"the plugin never sees a local {name}; drop `local`"
                )
        elif node.source.kind == "function" and name not in program.callbacks and _resembles_hook(name):
            message = f"{name} is no hook, so it is never called; {suggestion(name, HOOKS, _LISTED)}"
            yield program.finding(node, ERROR, "unknown-hook", message)
        elif node.source.kind == "table" and difflib.get_close_matches(name.lower(), ["spank_options"], cutoff=0.9):
            yield program.finding(node, ERROR, "unknown-hook", f"nothing reads {name}; did you mean spank_options?")
    is_idle = not any(program.variable(name).sources for name in (*HOOKS, "spank_options"))
    if is_idle and not (program.loads_code or program.outside):
        message = f"the script has no hook and no option, so the plugin calls nothing in it; {_LISTED}"
        yield Finding(WARNING, "no-hook", program.main.path, 0, message, "")


def _resembles_hook(name: str) -> bool:
    lower = name.lower()
    return lower.startswith("slurm_spank") or bool(difflib.get_close_matches(lower, HOOKS, cutoff=0.8))


def check_names(program: Program) -> Iterator[Finding]:
    for owner, names in (("SPANK", CONSTANTS + LOGGERS), ("handle", (*HANDLE_FIELDS, *METHODS))):
        uses = list(program.members(owner))
        added = {name for node, __, name in uses if node.is_target or node.is_probed}
        for node, __, name in uses:
            call = node.parent if node.parent.kind == "call" and node.parent.kids[0] is node else None
            if name not in names and name not in added:
                effect = "raises an error" if call else "means success" if node.parent.kind == "return" else "is nil"
                mend = "did you mean FAILURE?" if name == "ERROR" else suggestion(name, names, _LISTED)
                yield program.finding(node, ERROR, "unknown-name", f"there is no {node.text}, so this {effect}; {mend}")
            elif call and call.value and name in LOGGERS:
                yield program.finding(node, ERROR, "call", f"this raises an error; write SPANK.{name} with a dot")
    for call in program.all("call"):
        callee = program.flow.only(call.kids[0])
        if callee.owner == "handle" and callee.member in METHODS:
            yield from _check_method(program, call, callee.member)
    for node in program.all("binary"):
        if node.value in ("==", "~="):
            yield from _check_context(program, node)


def _check_method(program: Program, call: Node, name: str) -> Iterator[Finding]:
    handle, arguments = call.arguments[:1], call.arguments[1:]
    is_open = call.kids[-1].is_multiple
    if not handle or string(handle[0]) is not None or (not call.value and handle[0].kind in ("const", "table")):
        yield program.finding(call, ERROR, "call", f"this raises an error; call it with a colon, as spank:{name}(...)")
    elif len(arguments) < METHODS[name] and not is_open:
        message = f"{name} takes {METHODS[name]} or more arguments after spank:, so this raises an error"
        yield program.finding(call, ERROR, "call", message)
    elif name == "remote" and call.is_tested and call.parent.value not in ("==", "~="):
        message = 'remote() gives "yes" or "no", and both count as true; test spank.context == "remote"'
        yield program.finding(call, ERROR, "always-true", message)
    elif name == "get_item" and arguments:
        yield from _check_item(program, call, arguments)


def _check_item(program: Program, call: Node, arguments: List[Node]) -> Iterator[Finding]:
    argument, item = arguments[0], string(arguments[0])
    if argument.kind == "name" and argument.value.name in ITEMS and not argument.value.sources:
        yield program.finding(call, ERROR, "unknown-item", f"this raises an error; put {argument.text} in quotes")
    if item in ITEMS_WITH_ID and not arguments[1:]:
        yield program.finding(call, ERROR, "call", f"{item} needs an ID after it, so this raises an error")
    # A variable may hold other things at other times.
    flowing = [node for node in program.flow.literals(argument, "const") if str(node.value).startswith("S_")]
    for node, name in [(call, item)] if item is not None else [(node, node.value) for node in flowing]:
        if name not in ITEMS:
            message = f"there is no item {name}, so get_item raises an error; {suggestion(name, ITEMS, _LISTED)}"
            yield program.finding(node, ERROR, "unknown-item", message)


def _check_context(program: Program, comparison: Node) -> Iterator[Finding]:
    for one, other in (comparison.kids, comparison.kids[::-1]):
        name = string(other) if program.flow.only(one) == Known("handle", "context") else None
        if name is not None and name not in CONTEXTS:
            message = f"the context is never {name!r}; {suggestion(name, CONTEXTS, '')}"
            yield program.finding(comparison, ERROR, "unknown-context", message)


def check_results(program: Program, callbacks: List[Node]) -> Iterator[Finding]:
    mend = "return SPANK.FAILURE to fail, or SPANK.SUCCESS"
    for function in [function for hook in HOOKS for function in program.functions(hook)] + callbacks:
        for statement in returns(function):
            certain = looks_like_failure(statement.kids)
            kind = certain or (_doubtful(program, statement.kids[0]) if statement.kids else None)
            if kind:
                message = f"returning {kind} means success; {mend}"
                yield program.finding(statement, ERROR if certain else WARNING, "return-value", message)


def _doubtful(program: Program, value: Node) -> Optional[str]:
    literal = constant(value)
    if literal and isinstance(literal.value, float) and literal.value > 0:
        return "a positive number"
    if value.kind == "call" and program.flow.only(value.kids[0]) in (
        Known("SPANK", "log_error"),
        Known("SPANK", "log_user"),
    ):
        return "the result of a log function, which is nil,"
    is_comparison = value.kind in ("unary", "binary") and value.value in ("not", "==", "~=", "<", "<=", ">", ">=")
    if is_comparison or any(node.value is False for node in program.flow.literals(value, "const")):
        return "a value that may be false"
    return None
