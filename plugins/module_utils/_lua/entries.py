"""The functions that Slurm calls in job_submit.lua and cli_filter.lua."""

import re
from typing import Iterator, List, Optional

from .._check.model import ERROR, WARNING, Finding
from .._check.vocabulary import nearest
from .flow import UNKNOWN, Known
from .program import Interface, Program
from .tree import Node, constant, returns

JOB_SUBMIT = Interface(
    "slurm",
    {
        "slurm_job_submit": (Known("request"), Known("partitions"), UNKNOWN),
        "slurm_job_modify": (Known("request"), Known("record"), Known("partitions"), UNKNOWN),
    },
)
CLI_FILTER = Interface(
    "slurm",
    {
        "slurm_cli_setup_defaults": (UNKNOWN,),
        "slurm_cli_pre_submit": (UNKNOWN, UNKNOWN),
        "slurm_cli_post_submit": (UNKNOWN, UNKNOWN, UNKNOWN),
    },
)
_PARAMETERS = {
    "slurm_job_submit": ("job_desc", "part_list", "submit_uid"),
    "slurm_job_modify": ("job_desc", "job_rec", "part_list", "modify_uid"),
    "slurm_cli_setup_defaults": ("options", "early_pass"),
    "slurm_cli_pre_submit": ("options", "pack_offset"),
    "slurm_cli_post_submit": ("offset", "job_id", "step_id"),
}
_MEANINGS = {
    "uid": r"(\w+_)?uid",
    "partitions": r"part_?list|parts|partitions|partition_list",
    "record": "job_(rec|ptr)",
}


def check_entries(program: Program) -> Iterator[Finding]:
    for name in program.interface.entries:
        if not program.variable(name).sources:
            yield _missing(program, name)
        for function in program.functions(name):
            yield from _check_parameters(program, name, function)
            if name != "slurm_cli_post_submit":
                yield from _check_verdicts(program, name, function)
    for statement in returns(program.chunk):
        value = statement.kids[0] if statement.kids and statement.parent.parent is program.chunk else None
        literal, known = constant(value), program.flow.only(value) if value else UNKNOWN
        is_failure = known.owner == "slurm" and re.match("ERROR|FAILURE|ESLURM", known.member)
        if is_failure or (literal and isinstance(literal.value, float) and abs(literal.value) >= 1):
            message = "Slurm does not load a script that returns anything but 0; end it with return slurm.SUCCESS"
            yield program.finding(statement, ERROR, "load-result", message)


def _missing(program: Program, name: str) -> Finding:
    defined = {node.value.name: node for node in program.all("name") if node.is_target}
    close = nearest(name, tuple(sorted(set(defined) - set(program.interface.entries) | ({name} & set(defined)))))
    mend = f"add function {name}({', '.join(_PARAMETERS[name])}) return slurm.SUCCESS end"
    if close:
        mend = "remove `local` from it" if close == name else f"is {close} a slip for it?"
    # A script that has one of the functions and only keeps what its modules return expects none from them.
    has_others = any(program.variable(other).sources for other in program.interface.entries)
    are_libraries = has_others and all(module.call.parent.kind == "assign" for module in program.outside)
    is_certain = not program.loads_code and (are_libraries or not program.outside)
    unless = "" if is_certain else ", unless code that could not be checked defines it"
    message = f"the script has no global function {name}{unless}, and Slurm does not load it without; {mend}"
    file, line = (defined[close].file, defined[close].line) if close else (program.main.path, 0)
    return Finding(ERROR if is_certain else WARNING, "missing-entry", file, line, message, "")


def _meaning(name: str) -> Optional[str]:
    return next((meaning for meaning, pattern in _MEANINGS.items() if re.fullmatch(pattern, name.lower())), None)


def _check_parameters(program: Program, name: str, function: Node) -> Iterator[Finding]:
    expected = _PARAMETERS[name]
    # Slurm's own example names a parameter that Slurm does not pass.
    passed = len(expected) if program.interface is CLI_FILTER else len(program.interface.entries[name])
    wrong = [
        (parameter, expected[index] if index < passed else "nil")
        for index, parameter in enumerate(function.value.parameters)
        if index >= passed or (index and _meaning(parameter.name) not in (None, _meaning(expected[index])))
    ]
    if wrong:
        used = [(parameter, gets) for parameter, gets in wrong if parameter.reads and len(parameter.sources) == 1]
        parameter, gets = (used or wrong)[0]
        message = f"Slurm calls {name}({', '.join(expected)}), so {parameter.name} gets {gets}; use that order"
        yield program.finding(function, ERROR if used else WARNING, "parameters", message)


def _check_verdicts(program: Program, name: str, function: Node) -> Iterator[Finding]:
    mend = "return slurm.ERROR to refuse it, or slurm.SUCCESS"
    for statement in returns(function):
        kind = looks_like_failure(statement.kids)
        if kind:
            yield program.finding(statement, ERROR, "return-value", f"returning {kind} accepts the job; {mend}")
        elif statement.kids and statement.kids[0].kind == "call":
            callee = program.flow.only(statement.kids[0].kids[0])
            if callee.owner == "slurm" and callee.member.startswith("log_"):
                message = f"slurm.{callee.member} returns nothing, which accepts the job; {mend}"
                yield program.finding(statement, WARNING, "return-value", message)
        elif statement.kids and statement.kids[0].kind == "name":
            variable = statement.kids[0].value
            if variable.is_global and not variable.sources and not (program.loads_code or program.outside):
                message = f"nothing sets {variable.name}, and returning nil accepts the job; {mend}"
                yield program.finding(statement, ERROR, "return-value", message)
    if _may_fall_off(function.kids[0]):
        message = f"{name} can end with no return, which accepts the job and logs a complaint; return slurm.SUCCESS"
        yield program.finding(function, WARNING, "return-value", message)


def looks_like_failure(values: List[Node]) -> Optional[str]:
    """Lua's usual ways to report a failure, of which Slurm knows none."""
    first = values[0] if values and values[0].kind == "const" else None
    if first is None:
        return None
    if first.value is False:
        return "false"
    if first.is_nil and values[1:]:
        return "nil and a message"
    return "a text" if isinstance(first.value, str) and not re.fullmatch(r"\s*-?\d+\s*", first.value) else None


def _may_fall_off(block: Node) -> bool:
    last = block.kids[-1] if block.kids else None
    if last is None or last.kind not in ("if", "block"):
        raises = last is not None and last.kind == "call" and last.kids[0].is_global("error")
        return not raises and (last is None or last.kind not in ("return", "while", "repeat", "goto"))
    if last.kind == "block":
        return _may_fall_off(last)
    return len(last.kids) % 2 == 0 or any(_may_fall_off(kid) for kid in last.kids if kid.kind == "block")
