"""A script with the modules that it requires, parsed and ready for the rules."""

import re
from typing import Callable, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from .._check.model import ERROR, WARNING, Finding
from .flow import Flow, Known
from .lexer import LUA_VERSIONS, LuaSyntaxError, split_lines
from .parser import parse
from .tree import Node, Variable, pieces, string

MAX_CHARACTERS = 1024 * 1024
_IGNORE = re.compile(r"--\s*check:\s*ignore\s+([\w, -]+)")
# With these, a script can define names that its text does not show.
_LOADERS = ("dofile", "loadfile", "load", "loadstring", "_G", "_ENV", "setfenv", "getfenv", "module")
_BUILT_IN_MODULES = ("_G", "coroutine", "debug", "io", "math", "os", "package", "string", "table")


class Source(NamedTuple):
    path: str
    text: str


class Interface(NamedTuple):
    """What a plugin gives its script."""

    table: str
    entries: Mapping[str, Sequence[Known]]


class Requirement(NamedTuple):
    name: str
    call: Node
    is_optional: bool


# Given a module's name and the script's own search templates, the source to check with the script.
Locator = Callable[[str, Sequence[str]], Optional[Source]]


class Unusable(Exception):
    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


class Program:
    """Raises Unusable if a file cannot be parsed. `lua` is None when the version that Slurm links is not known."""

    def __init__(self, main: Source, interface: Interface, lua: Optional[str], locate: Locator) -> None:
        self.main, self.interface, self.lua = main, interface, lua
        self.globals: Dict[str, Variable] = {}
        self.nodes: List[Node] = []
        self.notes: List[Finding] = []
        self.dialects = list(LUA_VERSIONS) if lua is None else [lua]
        self.modules: Dict[str, Source] = {}
        self.outside: List[Requirement] = []  # modules whose text is not at hand
        self.templates: List[str] = []  # what the script adds to package.path and package.cpath
        self.computes_search_path = False
        self.computes_module_names = False
        self.chunk = self._read(main)
        loaded = self._follow_requirements(locate)
        self._by_kind: Dict[str, List[Node]] = {}
        for node in self.nodes:
            self._by_kind.setdefault(node.kind, []).append(node)
        provided = {self.variable(name): Known(name) for name in (interface.table, "string", "table")}
        entries = {self.variable(name): arguments for name, arguments in interface.entries.items()}
        self.flow = Flow(self.nodes, provided, entries, loaded)
        self.loads_code = self.computes_module_names or any(self.variable(name).reads for name in _LOADERS)
        self.callbacks: Set[str] = set()  # further globals that the plugin calls

    def variable(self, name: str) -> Variable:
        return self.globals.setdefault(name, Variable(name, is_global=True))

    def all(self, kind: str) -> List[Node]:
        return self._by_kind.get(kind, [])

    def functions(self, name: str) -> List[Node]:
        return self.flow.literals(self.variable(name), "function")

    def members(self, *owners: str) -> Iterator[Tuple[Node, List[str], str]]:
        """Each use of a named member of what can only be among these owners."""
        for node in self.all("index"):
            known = self.flow.known(node.kids[0])
            if known and all(one.owner in owners and not one.member for one in known):
                name = string(node.kids[1])
                if name is not None:
                    yield node, [one.owner for one in known], name

    def finding(self, node: Node, severity: str, rule: str, message: str) -> Finding:
        if severity == ERROR and self._is_unused(node.function):
            severity, message = WARNING, f"{message} (nothing calls this function)"
        return Finding(severity, rule, node.file, node.line, message, "")

    def report(self, findings: Sequence[Finding]) -> List[Finding]:
        """In order, once each, and without those that a comment on their line waves through."""
        lines = {path: split_lines(text) for path, text in (self.main, *self.modules.values()) if _IGNORE.search(text)}

        def is_ignored(finding: Finding) -> bool:
            comment = _IGNORE.search("".join(lines.get(finding.file, [])[finding.line - 1 : finding.line]))
            return comment is not None and finding.rule in re.split(r"[, ]+", comment.group(1))

        kept = {finding for finding in [*self.notes, *findings] if finding.rule == "syntax" or not is_ignored(finding)}
        return sorted(kept, key=lambda finding: (finding.file, finding.line, finding))

    def _is_unused(self, function: Node) -> bool:
        statement = function.parent
        if statement.kind != "assign" or statement.kids[0].kind != "name" or statement.kids[0].source is not function:
            return False
        variable = statement.kids[0].value
        is_called_from_outside = self.loads_code or variable.name in {*self.interface.entries, *self.callbacks}
        return not variable.reads and not (variable.is_global and is_called_from_outside)

    def _read(self, source: Source) -> Node:
        if len(source.text) > MAX_CHARACTERS:
            message = "the file is larger than the limit of 1 MiB; keep data in a file that the script reads"
            raise Unusable(Finding(ERROR, "too-large", source.path, 0, message, ""))
        known = {name: len(variable.sources) for name, variable in self.globals.items()}
        try:
            nodes = parse(source.path, source.text, self.lua or LUA_VERSIONS[0], self.globals)
        except LuaSyntaxError as error:
            for name, variable in self.globals.items():
                del variable.sources[known.get(name, 0) :]
            nodes = parse(source.path, source.text, self._other_version(source, error), self.globals)
        self.nodes += nodes
        return nodes[-1]

    def _other_version(self, source: Source, first: LuaSyntaxError) -> str:
        """One that takes the file, if Slurm may link it."""
        errors = {lua: _syntax_error(source, lua) for lua in LUA_VERSIONS}
        takers = [lua for lua, error in errors.items() if error is None]
        if not takers:
            # The version that gets furthest has found the real mistake.
            first = first if self.lua else max(filter(None, errors.values()), key=lambda error: error.line)
            raise Unusable(Finding(ERROR, "syntax", source.path, first.line, str(first), ""))
        message = f"Lua {self.lua or LUA_VERSIONS[0]} refuses what Lua {', '.join(takers)} takes: {first}"
        if self.lua:
            raise Unusable(Finding(ERROR, "syntax", source.path, first.line, message, ""))
        message += ". Which Lua this Slurm links could not be checked; on Debian it is 5.1"
        self.notes.append(Finding(WARNING, "unchecked-lua-version", source.path, first.line, message, ""))
        self.dialects = [lua for lua in self.dialects if lua in takers] or takers
        return takers[0]

    def _follow_requirements(self, locate: Locator) -> Dict[Node, Node]:
        chunks: Dict[str, Optional[Node]] = {}
        loaded, done = {}, 0
        while done < len(self.nodes):
            fresh, done = self.nodes[done:], len(self.nodes)
            for node in fresh:
                if node.is_target and node.kind == "index":
                    self._note_search_path(node)
            for requirement in filter(None, (self._requirement(node) for node in fresh if node.kind == "call")):
                name = requirement.name
                if name not in chunks:
                    source = locate(name, self.templates)
                    chunks[name] = self._read(self.modules.setdefault(name, source)) if source else None
                chunk = chunks[name]
                if chunk:
                    loaded[requirement.call] = chunk
                else:
                    self.outside.append(requirement)
        return loaded

    def _note_search_path(self, target: Node) -> None:
        if target.text in ("package.path", "package.cpath") and target.source:
            parts = [string(piece) for piece in pieces(target.source) if piece.text != target.text]
            self.computes_search_path |= None in parts
            text = "".join("\0" if part is None else part for part in parts)
            self.templates += [template for template in text.split(";") if "?" in template and "\0" not in template]
        elif target.text.startswith("package."):
            self.computes_search_path = True

    def _requirement(self, call: Node) -> Optional[Requirement]:
        is_optional = call.kids[0].is_global("pcall")
        callee, *arguments = call.kids[is_optional:] or call.kids
        if not callee.is_global("require") or not arguments:
            return None
        name = string(arguments[0])
        self.computes_module_names |= name is None
        wrapper = call.function.parent
        is_optional |= wrapper.kind == "call" and wrapper.kids[0].is_global("pcall", "xpcall")
        return Requirement(name, call, is_optional) if name and name not in _BUILT_IN_MODULES else None


def _syntax_error(source: Source, lua: str) -> Optional[LuaSyntaxError]:
    try:
        parse(source.path, source.text, lua, {})
    except LuaSyntaxError as error:
        return error
    return None
