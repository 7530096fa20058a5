"""Parse a Lua file, and refuse what the given Lua version refuses."""

from typing import Any, Dict, List, Optional, Sequence

from .lexer import LuaSyntaxError, Token, tokens
from .scopes import Scopes
from .tree import Node, Signature, Variable

_LEVELS = ("or", "and", "< > <= >= ~= ==", "|", "~", "&", "<< >>", "..", "+ -", "* / // %", "unary", "^")
_PRIORITY = {operator: level for level, operators in enumerate(_LEVELS, 1) for operator in operators.split()}
_FROM_5_3 = ("|", "~", "&")
_BLOCK_ENDS = ("end", "else", "elseif", "until", "<eof>")
_LITERALS = {"nil": None, "true": True, "false": False}
_MAX_DEPTH = 200
_HINTS = {
    "!": "; Lua writes ~= and not",
    "&": "; Lua writes and",
    "|": "; Lua writes or",
    "\u00a0": "; retype this no-break space",
    **dict.fromkeys("\u2018\u2019\u201c\u201d", "; retype this curly quote"),
    **dict.fromkeys("\0\ufffd", "; save the file as UTF-8"),
}


def parse(path: str, text: str, lua: str, global_variables: Dict[str, Variable]) -> List[Node]:
    """Every node after its kids, and so the file's own function last. Raises LuaSyntaxError."""
    parser = _Parser(path, tokens(text, lua), lua, Scopes(lua, global_variables))
    parser.function_body(Signature([], True), 0, "<eof>")
    for node in reversed(parser.nodes):
        node.function = node.parent if node.parent.kind == "function" else node.parent.function
        if node.kind == "name":
            (node.value.writes if node.is_target else node.value.reads).append(node)
    return parser.nodes


class _Parser:
    def __init__(self, path: str, all_tokens: List[Token], lua: str, scopes: Scopes) -> None:
        self.path, self.tokens, self.lua, self.scopes = path, all_tokens, lua, scopes
        self.position = self.depth = self.past_labels = 0
        self.kind, __, self.line = all_tokens[0]
        self.is_vararg = True
        self.nodes: List[Node] = []

    def node(self, kind: str, line: int, value: Any = None, kids: Sequence[Node] = ()) -> Node:
        self.nodes.append(Node(kind, self.path, line, value, list(kids)))
        return self.nodes[-1]

    def take(self) -> Any:
        value = self.tokens[self.position].value
        self.position += self.kind != "<eof>"
        self.kind, __, self.line = self.tokens[self.position]
        return value

    def accept(self, kind: str) -> bool:
        return self.kind == kind and self.take() is not None

    def expect(self, kind: str, opened: int = 0) -> Any:
        if self.kind != kind:
            closing = f" (to close line {opened})" if 0 < opened < self.line else ""
            raise self.error(f"'{kind}' expected{closing}")
        return self.take()

    def error(self, message: str) -> LuaSyntaxError:
        near = str(self.tokens[self.position].value)[:30]
        hint = _HINTS.get(self.kind, "")
        return LuaSyntaxError(self.line, f"{message} near {near!a}{hint}")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise self.error(f"more than {_MAX_DEPTH} levels of nesting")

    def declare(self, variables: Sequence[Variable]) -> None:
        for variable in variables:
            self.scopes.declare(variable, self.line)

    def function_body(self, signature: Signature, line: int, end: str) -> Node:
        outer, self.is_vararg = self.is_vararg, signature.is_vararg
        for parameter in signature.parameters:
            parameter.sources.append(None)
        body = self.block("function", signature.parameters)
        self.expect(end, line)
        self.is_vararg = outer
        return self.node("function", line, signature, [body])

    def block(self, kind: str = "plain", variables: Sequence[Variable] = ()) -> Node:
        self.scopes.enter(kind)
        self.declare(variables)
        block = self.statements()
        self.scopes.leave()
        return block

    def statements(self) -> Node:
        self.descend()
        line, found = self.line, []
        while self.kind not in _BLOCK_ENDS:
            if self.lua >= "5.2" and self.accept(";"):
                continue
            found.append(self.statement())
            self.accept(";")
            if found[-1].kind == "return" or (found[-1].kind == "break" and self.lua == "5.1"):
                break
        self.depth -= 1
        return self.node("block", line, None, found)

    def statement(self) -> Node:
        kind, line = self.kind, self.line
        if kind not in ("if", "while", "do", "for", "repeat", "function", "local", "return", "break", "goto", "::"):
            return self.call_or_assignment()
        self.take()
        if kind in ("if", "while", "do", "for"):
            node = self.numeric_or_generic_loop(line) if kind == "for" else self.branches(kind, line)
            self.expect("end", line)
            return node
        if kind == "repeat":
            self.scopes.enter("loop")
            body = self.statements()
            self.expect("until", line)
            node = self.node("repeat", line, None, [body, self.expression()])
            self.scopes.leave()
            return node
        if kind == "function":
            target = self.node("name", line, self.scopes.find(self.expect("<name>")))
            while self.accept("."):
                target = self.member(target)
            is_method = self.accept(":")
            return self.assignment([self.member(target) if is_method else target], [self.function(line, is_method)])
        if kind == "local":
            return self.local(line)
        if kind == "return":
            return self.node(kind, line, None, [] if self.kind in (*_BLOCK_ENDS, ";") else self.expressions())
        return self.jump(kind, line)

    def branches(self, kind: str, line: int) -> Node:
        if kind == "do":
            return self.block()
        kids: List[Node] = []
        while not kids or (kind == "if" and self.accept("elseif")):
            kids.append(self.expression())
            self.expect("then" if kind == "if" else "do")
            kids.append(self.block("plain" if kind == "if" else "loop"))
        if kind == "if" and self.accept("else"):
            kids.append(self.block())
        return self.node(kind, line, None, kids)

    def jump(self, kind: str, line: int) -> Node:
        if kind == "break":
            self.scopes.leave_loop(line)
        elif kind == "goto":
            self.scopes.goto(self.expect("<name>"), line)
        else:
            label, kind = self.expect("<name>"), "label"
            self.expect("::")
            after = max(self.position, self.past_labels)
            while after < len(self.tokens) - 3 and self.tokens[after].kind in (";", "::"):
                after += 1 if self.tokens[after].kind == ";" else 3
            self.past_labels = after
            rest = {token.kind for token in self.tokens[after : after + 1]}
            self.scopes.label(label, line, ends_block=rest <= {*_BLOCK_ENDS, ";"} - {"until"})
        return self.node(kind, line)

    def numeric_or_generic_loop(self, line: int) -> Node:
        variables = [Variable(self.expect("<name>"))]
        is_numeric = self.accept("=")
        if not is_numeric:
            while self.accept(","):
                variables.append(Variable(self.expect("<name>")))
            self.expect("in")
        over = self.expressions()
        if is_numeric and len(over) not in (2, 3):
            raise self.error("a start, an end and at most a step expected")
        self.expect("do")
        names = [self.node("name", line, variable) for variable in variables]
        for name in names:
            self.aim(name, None)
        return self.node("for", line, 0 if is_numeric else len(names), [*names, *over, self.block("loop", variables)])

    def local(self, line: int) -> Node:
        if self.accept("function"):
            variable = Variable(self.expect("<name>"))
            self.declare([variable])
            return self.assignment([self.node("name", line, variable)], [self.function(line)])
        variables: List[Variable] = []
        attributes: List[str] = []
        while not variables or self.accept(","):
            variables.append(Variable(self.expect("<name>")))
            if self.lua >= "5.4" and self.accept("<"):
                attributes.append(self.expect("<name>"))
                if attributes[-1] not in ("const", "close") or attributes.count("close") > 1:
                    raise self.error(f"attribute '{attributes[-1]}' is unknown or repeated")
                variables[-1].is_constant = bool(self.expect(">"))
        values = self.expressions() if self.accept("=") else []
        self.declare(variables)
        return self.assignment([self.node("name", line, variable) for variable in variables], values)

    def call_or_assignment(self) -> Node:
        targets = [self.suffixed()]
        if targets[0].kind == "call" and self.kind not in ("=", ","):
            return targets[0]
        while self.accept(","):
            targets.append(self.suffixed())
        if any(target.kind not in ("name", "index") for target in targets):
            raise self.error("syntax error")
        self.expect("=")
        return self.assignment(targets, self.expressions())

    def assignment(self, targets: List[Node], values: List[Node]) -> Node:
        for index, target in enumerate(targets):
            self.aim(target, values[index] if index < len(values) else None)
        return self.node("assign", targets[0].line, len(targets), targets + values)

    def aim(self, target: Node, source: Optional[Node]) -> None:
        target.is_target, target.source = True, source
        if target.kind == "name":
            if target.value.is_constant and target.value.sources:
                raise LuaSyntaxError(target.line, f"attempt to assign to const variable '{target.value.name}'")
            target.value.sources.append(source)

    def function(self, line: int, is_method: bool = False) -> Node:
        self.expect("(")
        names = ["self"] if is_method else []
        more, is_vararg = self.kind != ")", False
        while more:
            is_vararg = self.accept("...")
            names += [] if is_vararg else [self.expect("<name>")]
            more = not is_vararg and self.accept(",")
        self.expect(")")
        return self.function_body(Signature([Variable(name) for name in names], is_vararg), line, "end")

    def expressions(self) -> List[Node]:
        found = [self.expression()]
        while self.accept(","):
            found.append(self.expression())
        return found

    def expression(self, above: int = 0) -> Node:
        self.descend()
        line = self.line
        if self.kind in ("not", "-", "#") or (self.kind == "~" and self.lua >= "5.3"):
            left = self.node("unary", line, self.take(), [self.expression(_PRIORITY["unary"])])
        else:
            left = self.operand()
        while _PRIORITY.get(self.kind, 0) > above and (self.kind not in _FROM_5_3 or self.lua >= "5.3"):
            line, operator = self.line, self.take()
            right = self.expression(_PRIORITY[operator] - (operator in ("..", "^")))
            left = self.node("binary", line, operator, [left, right])
        self.depth -= 1
        return left

    def operand(self) -> Node:
        kind, line = self.kind, self.line
        if kind in ("<string>", "<number>"):
            return self.node("const", line, self.take())
        if kind in _LITERALS:
            return self.node("const", line, _LITERALS[self.take()])
        if kind == "...":
            if not self.is_vararg:
                raise self.error("cannot use '...' outside a vararg function")
            return self.node("vararg", line, self.take())
        if kind == "{":
            return self.table()
        return self.function(line) if self.accept("function") else self.suffixed()

    def member(self, owner: Node) -> Node:
        line = self.line
        return self.node("index", line, None, [owner, self.node("const", line, self.expect("<name>"))])

    def suffixed(self) -> Node:
        line = self.line
        if self.kind == "<name>":
            node = self.node("name", line, self.scopes.find(self.take()))
        elif self.accept("("):
            node = self.node("paren", line, None, [self.expression()])
            self.expect(")", line)
        else:
            raise self.error("unexpected symbol")
        while self.kind in (".", "[", ":", "(", "{", "<string>"):
            if self.accept("."):
                node = self.member(node)
            elif self.accept("["):
                node = self.node("index", line, None, [node, self.expression()])
                self.expect("]")
            else:
                is_method = self.accept(":")
                node = self.node("call", line, is_method, [self.member(node) if is_method else node, *self.arguments()])
        return node

    def arguments(self) -> List[Node]:
        if self.kind in ("{", "<string>"):
            return [self.operand()]
        line = self.line
        if self.lua == "5.1" and self.kind == "(" and self.tokens[self.position - 1].line != line:
            raise self.error("ambiguous syntax (function call or new statement)")
        self.expect("(")
        found = [] if self.kind == ")" else self.expressions()
        self.expect(")", line)
        return found

    def table(self) -> Node:
        line, count = self.line, 0
        kids: List[Node] = []
        self.take()
        while self.kind != "}":
            if self.accept("["):
                kids.append(self.expression())
                self.expect("]")
                self.expect("=")
            elif self.kind == "<name>" and self.tokens[self.position + 1].kind == "=":
                kids.append(self.node("const", self.line, self.take()))
                self.take()
            else:
                count += 1
                kids.append(self.node("const", self.line, float(count)))
            kids.append(self.expression())
            if not (self.accept(",") or self.accept(";")):
                break
        self.expect("}", line)
        return self.node("table", line, None, kids)
