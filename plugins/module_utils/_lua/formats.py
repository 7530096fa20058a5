"""Format strings that do not match their arguments."""

import re
from collections import Counter
from typing import Callable, Dict, Iterator, List, NamedTuple, Optional, Tuple

from .._check.model import ERROR, WARNING, Finding
from .flow import Known
from .program import Program
from .tree import Node, constant, pieces, string

_CONVERSION = re.compile(r"%%|%[-+ #0]*\d{0,2}(?:\.\d{0,2})?(.?)", re.S)
_NUMERIC = "cdiouxXeEfgGaA"
_SINCE = {"a": "5.2", "A": "5.2", "p": "5.4"}
_NUMBER = re.compile(r"\s*[-+]?(0[xX][\da-fA-F.]+|(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?)\s*")


class Risk(NamedTuple):
    """What is known of an expression that comes from the job."""

    is_text: bool = False
    may_be_nil: bool = False


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def check_formats(program: Program, risk: Callable[[Node], Risk] = lambda __: Risk()) -> Iterator[Finding]:
    for call, template, values in _format_calls(program):
        text = string(template)
        if text is not None:
            for severity, rule, message in _mismatches(program, text, values, risk):
                yield program.finding(call, severity, rule, message)
        elif not call.value:
            for piece in pieces(template):
                if risk(piece).is_text:
                    message = f"{piece.text} is part of the format string, so a % in it raises an error; pass it to %s"
                    yield program.finding(call, WARNING, "text-as-format", message)


def _format_calls(program: Program) -> Iterator[Tuple[Node, Node, List[Node]]]:
    """The calls of Lua's and the plugin's formatters, and of functions that hand their arguments on to one."""
    direct = [call for call in program.all("call") if _is_formatter(program, call)]
    wrappers: Dict[Node, int] = {}
    varargs = Counter(node.function for node in program.all("vararg"))
    for call in direct:
        parameters, arguments = call.function.value.parameters, call.arguments
        if arguments and arguments[-1].kind == "vararg":
            named = [argument.value for argument in arguments[:-1]]
            # One that looks at its arguments may format only some of them.
            is_blind = varargs[call.function] == 1
            if is_blind and named in ([], parameters[-1:]) and all(len(one.reads + one.writes) == 1 for one in named):
                wrappers[call.function] = len(parameters) - len(named)
    starts = dict.fromkeys(direct, 0)
    for call in program.all("call") if wrappers else ():
        callee = constant(call.kids[0])
        if callee in wrappers and callee:
            starts[call] = wrappers[callee]
    for call, start in starts.items():
        if call.arguments[start:]:
            yield call, call.arguments[start], call.arguments[start + 1 :]


def _is_formatter(program: Program, call: Node) -> bool:
    if call.value:
        return call.kids[0].kids[1].value == "format" and string(call.arguments[0]) is not None
    known = program.flow.known(call.kids[0])
    return bool(known) and all(
        one == Known("string", "format") or (one.owner == program.interface.table and one.member.startswith("log_"))
        for one in known
    )


def _mismatches(
    program: Program, text: str, values: List[Node], risk: Callable[[Node], Risk]
) -> Iterator[Tuple[str, str, str]]:
    conversions = [match for match in _CONVERSION.finditer(text) if match.group() != "%%"]
    for match in conversions:
        letter = match.group(1)
        if not letter or letter not in _NUMERIC + "sqp" or _SINCE.get(letter, "") > program.dialects[-1]:
            yield ERROR, "format", f"{match.group()!r} is no conversion, which raises an error; write %% for a % sign"
            return
    is_open = bool(values) and values[-1].is_multiple
    counts = f"the format string takes {len(conversions)} value{'s' * (len(conversions) != 1)} but gets {len(values)}"
    if len(values) < len(conversions) and not is_open:
        yield ERROR, "format", f"{counts}, which raises an error; add the rest, or write %% for a % sign"
    elif len(values) > len(conversions) and values[-1].kind != "vararg":
        yield WARNING, "format", f"{counts}, and drops the rest; add a %s for each"
    for match, value in zip(conversions, values):
        problem = _bad_value(program, match.group(), value, risk(value))
        if problem:
            yield problem


def _bad_value(program: Program, conversion: str, value: Node, risk: Risk) -> Optional[Tuple[str, str, str]]:
    literal = constant(value) if value.kind != "name" else None
    is_numeric = conversion[-1] in _NUMERIC
    if is_numeric and literal and not (isinstance(literal.value, float) or is_number(string(literal) or "")):
        return ERROR, "format", f"{conversion} gets a value that is no number, which raises an error; use %s"
    if is_numeric and risk.is_text:
        return WARNING, "format", f"{conversion} gets {value.text}, which is text and raises an error; use %s"
    if risk.may_be_nil and (is_numeric or "5.1" in program.dialects):
        where = "" if is_numeric else " in Lua 5.1"
        message = f"{value.text} may be nil, and then {conversion} raises an error{where}; test it, or use tostring()"
        return WARNING, "nil-field", message
    return None
