"""The modules that a script requires: those that come with it, and those that its host must have."""

import os
from typing import Callable, Iterator, Mapping, NamedTuple, Optional, Sequence

from .._check.model import ERROR, WARNING, Finding
from .._check.vocabulary import nearest
from .program import Program, Source
from .tree import Node

Reader = Callable[[str], str]


class SearchPath(NamedTuple):
    """The absolute templates in a real Lua's package.path and package.cpath."""

    templates: Sequence[str]

    def find(self, name: str) -> Optional[str]:
        # A C library may hold its submodules too.
        stems = {"lua": [name.replace(".", "/")], "so": [name.replace(".", "/"), name.partition(".")[0]]}
        paths = (
            template.replace("?", stem)
            for template in self.templates
            if template.startswith("/")
            for stem in stems["so" if template.endswith(".so") else "lua"]
        )
        return next(filter(os.path.isfile, paths), None)


class Modules:
    """`supplied` has the text of each module by its name or relative path.

    `host` is None away from Slurm's hosts. With no `read`, the disk is left alone.
    """

    def __init__(
        self, script: str, supplied: Mapping[str, str], host: Optional[SearchPath] = None, read: Optional[Reader] = None
    ) -> None:
        self._folder, self._host, self._read = os.path.dirname(script), host, read
        self._supplied = {}
        for key, text in supplied.items():
            relative = key if key.endswith(".lua") else key.replace(".", "/") + ".lua"
            self._supplied[relative[: -len(".lua")]] = Source(os.path.join(self._folder, relative), text)

    def locate(self, name: str, templates: Sequence[str]) -> Optional[Source]:
        stem = name.replace(".", "/")
        found = self._supplied.get(stem) or self._supplied.get(stem + "/init")
        if found or not self._read:
            return found
        # Away from its host, a script's modules are most likely kept beside it.
        path = SearchPath([*templates, *([] if self._host else self._beside())]).find(name)
        return Source(path, self._read(path)) if path and path.endswith(".lua") else None

    def check(self, program: Program) -> Iterator[Finding]:
        unused = tuple(sorted({stem.replace("/", ".") for stem in self._supplied} - set(program.modules)))
        search = SearchPath([*program.templates, *(self._host.templates if self._host else ())])
        for name, call, is_optional in program.outside:
            if is_optional or (self._read and search.find(name)):
                continue
            close = nearest(name, unused)
            if self._host:
                mend = f"did you mean {close}?" if close else f"install it for Lua {program.lua}"
                if SearchPath(self._beside()).find(name):
                    mend = f'Lua does not look beside the script; add "{self._folder}/?.lua" to package.path'
                severity = WARNING if program.computes_search_path or _is_conditional(call) else ERROR
                yield program.finding(call, severity, "missing-module", f"this host has no Lua module {name}; {mend}")
            elif close:
                message = f"no module {name} comes with the script, and nothing requires {close}; did you mean that?"
                yield program.finding(call, WARNING, "missing-module", message)
            else:
                message = f"whether Slurm's hosts have the Lua module {name} could not be checked here"
                yield program.finding(call, WARNING, "unchecked-module", message)

    def _beside(self) -> Sequence[str]:
        return [os.path.join(os.path.abspath(self._folder), template) for template in ("?.lua", "?/init.lua")]


def _is_conditional(node: Node) -> bool:
    while node.kind not in ("function", "if", "binary"):
        node = node.parent
    return node.kind != "function"
