"""What the user left out of a request: a number is then NO_VAL in one of four widths, and a text is nil."""

from itertools import islice
from typing import Dict, Iterator, List, Optional, Set, Tuple

from .._check.model import ERROR, WARNING, Finding
from .formats import Risk
from .program import Program
from .tree import Node, constant
from .vocabulary import PLAIN_JOB, UNSET, types

_ALIASES = {"gres": "tres_per_node", "oversubscribe": "shared"}
_NEARBY = 16  # alternatives of one condition
_COMPARISONS = ("==", "~=", "<", "<=", ">", ">=")
# These are Slurm's or the site's words, or are refused if they hold anything odd.
_TRUSTED_TEXT = ("alloc_node", "assoc_comment", "assoc_qos", "default_account", "default_qos", "user_name")


class Request:
    """Where the script reads each field of the job request, directly or through a variable."""

    def __init__(self, program: Program, release: str) -> None:
        self._program, self._types = program, types("request", release)
        self._uses: Dict[str, List[Node]] = {}
        for node in program.all("index") + program.all("name"):
            name = self._field(node)
            if name:
                self._uses.setdefault(name, []).append(node)
        self._guards: Dict[str, Dict[Node, int]] = {}  # the first line in each function that tests or sets a field
        writes = [(_ALIASES.get(name, name), node) for node, __, name in program.members("request") if node.is_target]
        tests = [(name, node) for name, nodes in self._uses.items() for node in nodes if node.is_tested]
        for name, node in sorted(writes + tests, key=lambda pair: -pair[1].line):
            self._guards.setdefault(name, {})[node.function] = node.line

    def _field(self, node: Node) -> Optional[str]:
        known = self._program.flow.only(node)
        name = _ALIASES.get(known.member, known.member)
        return name if known.owner == "request" and name in self._types else None

    def risk(self, node: Node) -> Risk:
        name = self._field(node)
        if name is None:
            return Risk()
        is_optional = self._types[name] in ("string", "number or nil") and name not in PLAIN_JOB
        guards = self._guards.get(name, {})
        # Another function may be the caller, or may have filled the field in.
        is_guarded = any(function is not node.function or line <= node.line for function, line in guards.items())
        return Risk(self._types[name] == "string" and name not in _TRUSTED_TEXT, is_optional and not is_guarded)

    def check_nil(self) -> Iterator[Finding]:
        for node in (node for nodes in self._uses.values() for node in nodes):
            action = self._needs_value(node)
            if action and self.risk(node).may_be_nil:
                message = f"{node.text} may be nil, and then {action} raises an error; test it first"
                yield self._program.finding(node, WARNING, "nil-field", message)

    def _needs_value(self, node: Node) -> Optional[str]:
        parent = node.parent
        if parent.kind == "binary" and parent.value not in ("and", "or", "==", "~="):
            return f"`{parent.value}`"
        if parent.kind == "index" and parent.kids[0] is node and parent.parent.kind == "call":
            return f":{parent.kids[1].value}()"
        if parent.kind == "call" and parent.kids[1:2] == [node]:
            callee = self._program.flow.only(parent.kids[0])
            return f"string.{callee.member}" if callee.owner == "string" else None
        return None

    def check_numbers(self) -> Iterator[Finding]:
        for name, nodes in self._uses.items():
            unset = self._types[name]
            if unset in UNSET and name not in PLAIN_JOB:
                compared = [(node, self._other_side(node)) for node in nodes]
                # A function that looks for the stand-in as well is only being careful.
                aware = {node.function for node, other in compared if other and self._may_be(other, unset)}
                for node, other in compared:
                    problem = None if node.function in aware else self._wrong_test(node, other, unset, aware)
                    if problem:
                        yield self._program.finding(node, problem[0], "no-val", problem[1])

    def _other_side(self, node: Node) -> Optional[Node]:
        parent = node.parent
        return parent.kids[parent.kids[0] is node] if parent.kind == "binary" and parent.value in _COMPARISONS else None

    def _is_always_the_field(self, node: Optional[Node]) -> bool:
        """A global, a parameter or a table's member may be nil for reasons of its own."""
        while node and node.kind == "name" and not node.value.is_global and len(node.value.sources) == 1:
            node = node.value.sources[0]
        return node is not None and node.kind == "index" and self._program.flow.only(node.kids[0]).owner == "request"

    def _large_counts_too(self, node: Node) -> bool:
        """As in `limit == nil or limit > 60`, which holds for NO_VAL."""
        whole = node.parent
        for __ in range(_NEARBY):
            if whole.parent.kind == "paren" or (whole.parent.kind == "binary" and whole.parent.value == "or"):
                whole = whole.parent
        parts = (part for part in islice(whole.walk(), _NEARBY**2) if part.kind == "binary")
        larger = (part.kids[part.value[0] == "<"] for part in parts if part.value in _COMPARISONS[2:])
        return any(self._field(side) == self._field(node) for side in larger)

    def _stand_in(self, node: Node) -> Optional[str]:
        known, literal = self._program.flow.only(node), constant(node)
        if known.owner == "slurm" and known.member in UNSET:
            return known.member
        return next((name for name, value in UNSET.items() if literal and literal.value == float(value) > 255), None)

    def _may_be(self, other: Node, unset: str) -> bool:
        literal, is_ordered = constant(other), other.parent.value not in ("==", "~=")
        if self._stand_in(other):
            return self._stand_in(other) == unset or is_ordered
        if literal:
            return isinstance(literal.value, float) and literal.value >= min(UNSET[unset], 0x7FFFFFFF) - 1
        return not is_ordered

    def _wrong_test(self, node: Node, other: Optional[Node], unset: str, aware: Set[Node]) -> Optional[Tuple[str, str]]:
        parent, mend = node.parent, f"compare it with slurm.{unset}"
        if other and self._stand_in(other):
            return ERROR, f"{node.text} is {unset} when unset, never {self._stand_in(other)}; {mend}"
        if not self._is_always_the_field(node):
            return None
        fact = f"{node.text} is never nil: Slurm gives {unset} ({UNSET[unset]}) when the user leaves it out; {mend}"
        asks_if_absent = parent.value == "not" or bool(other and other.is_nil and parent.value == "==")
        if asks_if_absent and self._large_counts_too(node):
            return None
        if asks_if_absent:
            return WARNING if aware else ERROR, fact
        return (WARNING, fact) if node.is_tested and (other is None or other.is_nil) and not aware else None
