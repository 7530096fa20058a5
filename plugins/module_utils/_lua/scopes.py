"""What Lua's compiler knows beyond the grammar: which variable a name means, and where a jump may land."""

from typing import Dict, List, NamedTuple

from .lexer import LuaSyntaxError
from .tree import Variable

_MAX_LOCALS = 200


class _Jump(NamedTuple):
    label: str
    line: int
    locals_before: int


class _Block:
    def __init__(self, kind: str, locals_outside: int) -> None:
        self.kind = kind  # function, loop or plain
        self.locals_outside = locals_outside
        self.variables: List[Variable] = []
        self.labels: Dict[str, int] = {}
        self.jumps: List[_Jump] = []  # that wait for their label


class Scopes:
    def __init__(self, lua: str, global_variables: Dict[str, Variable]) -> None:
        self._lua = lua
        self._globals = global_variables
        self._blocks: List[_Block] = []
        self._visible: Dict[str, List[Variable]] = {}

    def enter(self, kind: str) -> None:
        outside = 0 if kind == "function" else self._blocks[-1].locals_outside + len(self._blocks[-1].variables)
        self._blocks.append(_Block(kind, outside))

    def leave(self) -> None:
        block = self._blocks.pop()
        for variable in block.variables:
            self._visible[variable.name].pop()
        for jump in block.jumps:
            if block.kind == "function":
                raise LuaSyntaxError(jump.line, f"no visible label '{jump.label}' for goto")
            self._blocks[-1].jumps.append(jump._replace(locals_before=len(self._blocks[-1].variables)))

    def declare(self, variable: Variable, line: int) -> None:
        block = self._blocks[-1]
        block.variables.append(variable)
        self._visible.setdefault(variable.name, []).append(variable)
        if block.locals_outside + len(block.variables) > _MAX_LOCALS:
            raise LuaSyntaxError(line, f"more than {_MAX_LOCALS} local variables; put some in a table")

    def find(self, name: str) -> Variable:
        if self._visible.get(name):
            return self._visible[name][-1]
        if name not in self._globals:
            self._globals[name] = Variable(name, is_global=True)
        return self._globals[name]

    def leave_loop(self, line: int) -> None:
        if not any(block.kind == "loop" for block in self._in_function()):
            raise LuaSyntaxError(line, "break is outside a loop")

    def goto(self, label: str, line: int) -> None:
        if not any(label in block.labels for block in self._in_function()):
            self._blocks[-1].jumps.append(_Jump(label, line, len(self._blocks[-1].variables)))

    def label(self, label: str, line: int, ends_block: bool) -> None:
        block = self._blocks[-1]
        if any(label in other.labels for other in (self._in_function() if self._lua >= "5.4" else [block])):
            raise LuaSyntaxError(line, f"label '{label}' is already defined")
        block.labels[label] = line
        for jump in block.jumps:
            if jump.label == label and jump.locals_before < len(block.variables) and not ends_block:
                name = block.variables[jump.locals_before].name
                raise LuaSyntaxError(jump.line, f"goto {label} jumps into the scope of local '{name}'")
        block.jumps = [jump for jump in block.jumps if jump.label != label]

    def _in_function(self) -> List[_Block]:
        start = max(index for index, block in enumerate(self._blocks) if block.kind == "function")
        return self._blocks[start:]
