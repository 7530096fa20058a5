"""The syntax tree of a Lua file.

kind      value                      kids
const     str, float, bool or None
name      Variable
vararg
index                                owner, key
call      whether it is a:method()   callee, arguments
unary     operator                   operand
binary    operator                   left, right
paren                                expression
table                                key, value, key, value...
function  Signature                  block
assign    number of targets          targets, values (also `local` and `function` statements)
for       number of names            names, expressions, block (a numeric loop has the value 0)
if                                   condition, block, condition, block..., else block
while                                condition, block
repeat                               block, condition
block, return                        statements, or expressions
break, goto, label
"""

from typing import Any, Iterator, List, NamedTuple, Optional


class Variable:
    def __init__(self, name: str, is_global: bool = False) -> None:
        self.name = name
        self.is_global = is_global
        self.is_constant = False
        self.sources: List[Optional["Node"]] = []  # what is assigned to it; None where that is no single expression
        self.writes: List["Node"] = []
        self.reads: List["Node"] = []


class Signature(NamedTuple):
    parameters: List[Variable]
    is_vararg: bool


class Node:
    __slots__ = ("file", "function", "is_target", "kids", "kind", "line", "parent", "source", "value")

    def __init__(self, kind: str, file: str, line: int, value: Any, kids: List["Node"]) -> None:
        self.kind = kind
        self.file = file
        self.line = line
        self.value = value
        self.kids = kids
        self.parent = self  # a file's own function is its own parent
        self.function = self  # the one that holds it
        self.is_target = False
        self.source: Optional[Node] = None  # for a target, the expression that it gets
        for kid in kids:
            kid.parent = self

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, but not the bodies of further functions."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if node.kind != "function" or node is self:
                stack.extend(reversed(node.kids))

    @property
    def arguments(self) -> List["Node"]:
        """Those of a call, with a method's owner first."""
        return (self.kids[0].kids[:1] if self.value else []) + self.kids[1:]

    @property
    def is_multiple(self) -> bool:
        return self.kind in ("call", "vararg")

    @property
    def is_nil(self) -> bool:
        return self.kind == "const" and self.value is None

    def is_global(self, *names: str) -> bool:
        return self.kind == "name" and self.value.is_global and self.value.name in names

    @property
    def text(self) -> str:
        """`job.account` for a chain of names, else a stand-in."""
        if self.kind == "name":
            return str(self.value.name)
        if self.kind == "index" and self.kids[1].kind == "const":
            return f"{self.kids[0].text}.{self.kids[1].value}"
        return f"{self.kids[0].text}[...]" if self.kind == "index" else "(...)"

    @property
    def is_tested(self) -> bool:
        """Whether the script asks here if the value is there, or what it is."""
        node = self
        while node.parent.kind == "paren" or (node.parent.kind == "call" and node.parent.kids[0].is_global("type")):
            node = node.parent
        parent = node.parent
        if parent.kind == "binary" and parent.value in ("and", "or"):
            return parent.kids[0] is node or parent.is_tested
        is_operand = parent.kind in ("unary", "binary") and parent.value in ("not", "==", "~=")
        return is_operand or parent.kind in ("if", "while", "repeat")

    @property
    def is_probed(self) -> bool:
        """Whether the script asks here only if the value is there."""
        parent = self.parent
        return self.is_tested and (parent.value not in ("==", "~=") or any(kid.is_nil for kid in parent.kids))


def returns(function: Node) -> List[Node]:
    return [node for node in function.walk() if node.kind == "return"]


def constant(node: Optional[Node], depth: int = 0) -> Optional[Node]:
    """The literal, table or function that an expression always stands for, if that is certain."""
    if node is None or depth > 40:
        return None
    if node.kind in ("const", "table", "function"):
        return node
    if node.kind == "paren":
        return constant(node.kids[0], depth + 1)
    if node.kind == "name" and len(node.value.sources) == 1:
        return constant(node.value.sources[0], depth + 1)
    if node.kind == "unary" and node.value == "-":
        operand = constant(node.kids[0], depth + 1)
        if operand and isinstance(operand.value, float):
            return Node("const", node.file, node.line, -operand.value, [])
    return None


def pieces(node: Node) -> List[Node]:
    """The operands of a concatenation, looking through variables that are set once."""
    found: List[Node] = []
    stack = [node]
    for __ in range(500):
        if not stack:
            break
        piece = stack.pop()
        if piece.kind == "paren" or (piece.kind == "binary" and piece.value == ".."):
            stack.extend(reversed(piece.kids))
        elif piece.kind == "name" and len(piece.value.sources) == 1 and piece.value.sources[0]:
            stack.append(piece.value.sources[0])
        else:
            found.append(piece)
    return found + stack[::-1]


def string(node: Optional[Node]) -> Optional[str]:
    """The text that an expression always has, if that is certain."""
    if node is not None and node.kind == "const":
        return node.value if isinstance(node.value, str) else None
    parts = [piece.value if piece.kind == "const" else None for piece in pieces(node)] if node else [None]
    return "".join(map(str, parts)) if all(isinstance(part, str) for part in parts) else None
