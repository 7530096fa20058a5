"""YAML as a person would write it: short entries on one line, and comments."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from .conf import Vaulted

_WIDTH = 120


def document(variables: dict[str, Any], comments: dict[str, str], heading: str) -> str:
    """A variable's comment stands above it, and that of one of its keys beside the key."""
    blocks = [f"# {heading}"]
    for name, value in variables.items():
        above = [f"# {line}" for line in comments.get(name, "").splitlines()]
        blocks.append("\n".join([*above, *_entry(name, value, "", name, comments)]))
    return "\n\n".join(blocks) + "\n"


def _entry(key: str, value: Any, indent: str, path: str, comments: dict[str, str]) -> Iterator[str]:
    start = f"{indent}{_flow(key)}:"
    beside = f"  # {comments[path]}" if indent and path in comments else ""
    is_flat = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
    if isinstance(value, dict) and value:
        yield start + beside
        for inner, item in value.items():
            yield from _entry(inner, item, indent + "  ", f"{path}.{inner}", comments)
    elif isinstance(value, list) and value and not (is_flat and len(start) + len(_flow(value)) < _WIDTH):
        yield start + beside
        for item in value:
            yield from _item(item, indent + "  ")
    else:
        yield f"{start} {_flow(value, alone=True)}{beside}"


def _item(value: Any, indent: str) -> Iterator[str]:
    line = f"{indent}- {_flow(value, alone=True)}"
    if len(line) <= _WIDTH or not isinstance(value, dict):
        yield line
        return
    lines = [line for key, item in value.items() for line in _entry(key, item, indent + "  ", "", {})]
    yield from (f"{indent}- {lines[0].lstrip()}", *lines[1:])


def _flow(value: Any, alone: bool = False) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    bare = r"[A-Za-z/][\w./=+@,%-]*" if alone else r"[A-Za-z/][\w./=+@-]*"
    if re.fullmatch(bare, value, re.ASCII) and (len(value) > 5 or yaml.safe_load(value) == value):
        return value
    quoted = yaml.safe_dump(str(value), default_style='"', width=float("inf"), allow_unicode=True).strip()
    # Ansible would take such text for a template.
    return "!unsafe " + quoted if re.search(r"\{[{%#]", value) and not isinstance(value, Vaulted) else quoted
