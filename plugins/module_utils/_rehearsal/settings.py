"""Read the new or the live config, and change single values in it without moving any line."""

import os
from typing import Callable, Dict, List, Mapping, Optional

from .._grammar import GrammarError, Line, Pair, parse, render, walk
from . import view

Files = Mapping[str, Optional[str]]


class Settings:
    """What can be read of a config file and its includes, with `files` laid over the host's own."""

    def __init__(self, path: str, files: Files) -> None:
        self.path = path
        self._files = files
        self.lines: List[Line] = []
        self.problem: Optional[str] = None
        self.exists = True
        try:
            for item in walk(path, self._read):
                if isinstance(item, GrammarError):
                    self.problem = self.problem or str(item)
                else:
                    self.lines.append(item)
        except FileNotFoundError:
            self.exists = False
        self._values: Dict[str, List[str]] = {}
        for line in self.lines:
            for key, value in line.pairs:
                self._values.setdefault(key.lower(), []).append(value)

    def values(self, key: str) -> List[str]:
        return self._values.get(key.lower(), [])

    def get(self, key: str, default: str = "") -> str:
        """The value that Slurm uses: the last one."""
        return (self.values(key) or [default])[-1]

    def option(self, key: str, name: str) -> str:
        """The value of `name=` in a setting that lists options."""
        options = (item.partition("=") for item in self.get(key).split(","))
        return next((value for found, __, value in options if found.lower() == name), "")

    def beside(self, name: str) -> str:
        return os.path.join(os.path.dirname(self.path), name)

    def edited(self, forced: Mapping[str, str], changes: Mapping[str, Callable[[str], str]]) -> Dict[str, str]:
        """The new text of each file that differs once keys are `forced`, and `changes` are made where they are set."""
        if not self.exists or self.problem:
            return {}
        constants = {key.lower(): value for key, value in forced.items()}
        functions = {key.lower(): function for key, function in changes.items()}
        replaced: Dict[str, Dict[int, str]] = {self.path: {}}
        for line in self.lines:
            pairs = tuple(
                Pair(key, constants.get(key.lower()) or functions.get(key.lower(), str)(value))
                for key, value in line.pairs
            )
            if pairs != line.pairs:
                replaced.setdefault(line.file, {})[line.number] = render(pairs)
        texts = {file: _replace_lines(self._read(file), lines) for file, lines in replaced.items()}
        texts[self.path] += "\n\n" + "".join(
            render([pair]) + "\n" for pair in forced.items() if not self.values(pair[0])
        )
        return texts

    def _read(self, path: str) -> str:
        text = self._files[path] if path in self._files else view.read(path)
        if text is None:
            raise FileNotFoundError(path)
        return text


def _replace_lines(text: str, replacements: Mapping[int, str]) -> str:
    """Replace whole settings lines, blanking their continuations, so that Slurm's errors keep their line numbers."""
    physical = text.split("\n")
    starts = [line.number for line in parse(text)]
    for start, following in zip(starts, [*starts[1:], len(physical) + 1]):
        if start in replacements:
            physical[start - 1 : following - 1] = [replacements[start]] + [""] * (following - start - 1)
    return "\n".join(physical)
