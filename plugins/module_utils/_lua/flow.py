"""Which values may reach each expression, found without running anything.

It follows variables, table members, arguments and results, whatever the order of the statements. So the job request
is recognised under any name and in any helper function.
"""

from collections import deque
from typing import Dict, FrozenSet, Hashable, Iterable, List, Mapping, NamedTuple, Optional, Sequence, Set, Union

from .tree import Node, Variable, string


class Known(NamedTuple):
    """Something that Slurm or Lua provides, or one member of it."""

    owner: str
    member: str = ""


Value = Union[Known, Node]  # the node is a literal, a table or a function
Values = FrozenSet[Value]

UNKNOWN = Known("unknown")
_NOTHING: Values = frozenset()
_ANYTHING: Values = frozenset([UNKNOWN])
# Past this many, values are no longer told apart, which keeps the work linear.
_MAX_VALUES = 48
_COLLECTIONS = {Known("slurm", "jobs"): Known("jobs"), Known("slurm", "reservations"): Known("reservations")}
_ELEMENTS = {"partitions": Known("partition"), "jobs": Known("record"), "reservations": Known("reservation")}
_EVERY_KEY, _COMPUTED_KEY = object(), object()


class Flow:
    def __init__(
        self,
        nodes: Sequence[Node],
        provided: Mapping[Variable, Known],
        entries: Mapping[Variable, Sequence[Known]],
        modules: Mapping[Node, Node],
    ) -> None:
        """`entries` are the functions that Slurm calls, and `modules` the file that each `require` loads."""
        self._entries, self._modules = entries, modules
        self._cells: Dict[Hashable, Values] = {variable: frozenset([known]) for variable, known in provided.items()}
        self._readers: Dict[Hashable, Dict[Node, None]] = {}
        self._full: Set[Hashable] = set()
        self._waiting = set(nodes)
        self._queue = deque(nodes)
        while self._queue:
            self._current = self._queue.popleft()
            self._waiting.remove(self._current)
            self._visit(self._current)

    def of(self, place: Union[Node, Variable]) -> Values:
        return self._cells.get(place, _NOTHING)

    def known(self, node: Node) -> List[Known]:
        """What an expression stands for, if it is nothing but what Slurm or Lua provides, or nil."""
        values = [value for value in self.of(node) if not (isinstance(value, Node) and value.is_nil)]
        found = [value for value in values if isinstance(value, Known) and value != UNKNOWN]
        return sorted(found) if len(found) == len(values) else []

    def only(self, node: Node) -> Known:
        found = self.known(node)
        return found[0] if len(found) == 1 else UNKNOWN

    def literals(self, place: Union[Node, Variable], kind: str) -> List[Node]:
        found = (value for value in self.of(place) if isinstance(value, Node) and value.kind == kind)
        return sorted(found, key=lambda node: (node.file, node.line))

    def members(self, table: Node, key: Optional[str] = None) -> Values:
        """What a table holds under one key, or under any."""
        if key is None:
            return self._cells.get((table, _EVERY_KEY), _NOTHING)
        return self._cells.get((table, key), _NOTHING) | self._cells.get((table, _COMPUTED_KEY), _NOTHING)

    def _get(self, cell: Hashable) -> Values:
        self._readers.setdefault(cell, {})[self._current] = None
        return self._cells.get(cell, _NOTHING)

    def _add(self, cell: Hashable, values: Iterable[Value]) -> None:
        old = self._cells.get(cell, _NOTHING)
        new = old.union(values)
        if len(new) > len(old) and cell not in self._full:
            if len(new) > _MAX_VALUES:
                self._full.add(cell)
                new = old | _ANYTHING
            self._cells[cell] = new
            for reader in self._readers.get(cell, ()):
                if reader not in self._waiting:
                    self._waiting.add(reader)
                    self._queue.append(reader)

    def _visit(self, node: Node) -> None:
        kind, kids = node.kind, node.kids
        if kind in ("const", "function", "table"):
            self._add(node, [node])
            for key, value in zip(kids[::2], kids[1::2]):
                self._store(node, string(key), self._get(value))
        elif node.is_target:
            self._assign(node)
        elif kind == "name":
            self._add(node, self._get(node.value) if node.value.sources or node.value in self._cells else _ANYTHING)
        elif kind == "index":
            self._add(node, self._index(self._get(kids[0]), string(kids[1])))
        elif kind == "call":
            self._add(node, self._call(node))
        elif kind == "paren" or (kind == "binary" and node.value in ("and", "or")):
            for kid in kids if node.value == "or" else kids[-1:]:
                self._add(node, self._get(kid))
        elif kind == "return" and kids:
            self._add((node.function, "result"), self._get(kids[0]))
        elif kind in ("unary", "binary", "vararg"):
            self._add(node, _ANYTHING)

    def _assign(self, target: Node) -> None:
        statement = target.parent
        if target.source:
            values = self._get(target.source)
        elif statement.kind == "for":
            values = self._element(target, statement)
        else:
            values = _ANYTHING if statement.kids[-1].is_multiple else _NOTHING
        if target.kind == "index":
            for table in self._get(target.kids[0]):
                if isinstance(table, Node):
                    self._store(table, string(target.kids[1]), values)
            return
        self._add(target.value, values)
        if target.value in self._entries:
            for function in values:
                self._pass(function, [frozenset([known]) for known in self._entries[target.value]])

    def _element(self, name: Node, loop: Node) -> Values:
        over = loop.kids[loop.value]
        is_second = loop.value >= 2 and name is loop.kids[1]
        if is_second and over.kind == "call" and over.kids[0].is_global("pairs", "ipairs") and over.kids[1:]:
            return self._index(self._get(over.kids[1]), None)
        return _ANYTHING

    def _store(self, table: Node, key: Optional[str], values: Values) -> None:
        self._add((table, _COMPUTED_KEY if key is None else key), values)
        self._add((table, _EVERY_KEY), values)

    def _index(self, owners: Values, key: Optional[str]) -> Values:
        found: Set[Value] = set()
        for owner in owners:
            if isinstance(owner, Node):
                if owner.kind == "table":
                    for cell in (_EVERY_KEY,) if key is None else (key, _COMPUTED_KEY):
                        found |= self._get((owner, cell))
                elif not owner.is_nil:
                    found.add(UNKNOWN)
            elif owner.owner in _ELEMENTS:
                found.add(_ELEMENTS[owner.owner])
            elif key and not owner.member and owner != UNKNOWN:
                found.add(_COLLECTIONS.get(Known(owner.owner, key), Known(owner.owner, key)))
            else:
                found.add(UNKNOWN)
        return frozenset(found)

    def _call(self, call: Node) -> Values:
        if call in self._modules and call.kids[0].is_global("require"):
            return self._get((self._modules[call], "result"))
        callee, arguments = call.kids[0], [self._get(argument) for argument in call.arguments]
        if callee.is_global("pcall") and arguments:
            for function in arguments[0]:
                self._pass(function, arguments[1:])
        elif callee.is_global("assert", "setmetatable") and arguments:
            return arguments[0]
        elif Known("table", "insert") in self._get(callee) and arguments:
            for table in arguments[0]:
                if isinstance(table, Node):
                    self._store(table, None, arguments[-1])
        return _NOTHING.union(*(self._pass(function, arguments) for function in self._get(callee)))

    def _pass(self, function: Value, arguments: Sequence[Values]) -> Values:
        if not isinstance(function, Node) or function.kind != "function":
            return _ANYTHING
        for parameter, values in zip(function.value.parameters, arguments):
            self._add(parameter, values)
        return self._get((function, "result"))
