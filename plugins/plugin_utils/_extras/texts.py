"""Turn YAML data into the text of one of Slurm's files."""

from collections.abc import Iterable
from typing import Any

import yaml

from ...module_utils._check.vocabulary import FILE_KINDS
from ...module_utils._grammar import render
from ...module_utils._keys import REPEATED, canonical
from .. import _input
from .._entries import Entry, entry_of
from .._refusal import BadInput

HEADER = "# Managed by hpcops.slurm: the next run undoes any edit. Change the inventory's variables instead."
YAML_ENDINGS = (".yaml", ".yml")
# Slurm tells a line's kind by its first key: the first of these that it has.
_HEADS = ("nodename", "partitionname", "nodeset", "downnodes", "switchname", "blockname", "ringname", "basepath")
_HEADS_OF_FILE = {"helpers.conf": ("nodename", "feature")}
_REPEATED = REPEATED | {"srunargs"}


def text_of(lines: list[list[Entry]]) -> str:
    return "\n".join([HEADER, *(render(entry[:2] for entry in line) for line in lines), ""]) if lines else ""


def from_data(name: str, data: Any, where: str) -> str:
    """A mapping is a line for each key. A list is a line for each of its mappings."""
    if name.endswith(YAML_ENDINGS):
        return f"{HEADER}\n" + str(yaml.safe_dump(_topology_first(data), sort_keys=False, width=1 << 20))
    # Any other file of settings is there to be included by slurm.conf.
    kind = name if name in FILE_KINDS else "slurm.conf"
    items = [(data, where)] if isinstance(data, dict) else _input.sequence(data, where)
    lines = [line for item, place in items for line in _lines_of(item, place, kind)]
    return text_of(lines) or HEADER + "\n"


def _lines_of(item: Any, where: str, kind: str) -> list[list[Entry]]:
    fields = {key: value for key, value in _input.mapping(item, where).items() if value not in (None, [], {})}
    spelt = {key.lower(): key for key in fields}
    if len(spelt) < len(fields):
        raise BadInput(f"{where} sets a key twice, in different letter case; keep one.")
    head = next((spelt[key] for key in _HEADS_OF_FILE.get(kind, _HEADS) if key in spelt), None)
    if head:
        order = [head, *(key for key in fields if key != head)]
        return [[_entry(key, fields[key], where, kind, canonical(kind, head)) for key in order]]
    return [[_entry(key, one, where, kind)] for key, value in fields.items() for one in _one_per_line(key, value)]


def _one_per_line(key: str, value: Any) -> Iterable[Any]:
    return value if key.lower() in _REPEATED and isinstance(value, list) else [value]


def _entry(key: str, value: Any, where: str, kind: str, line_kind: str = "") -> Entry:
    try:
        return entry_of(key, value, f"{where}.{key}", kind, line_kind)
    except BadInput:
        if "pass" not in key.lower():
            raise
    raise BadInput(f"{where}.{key} must be one line of text, with no double quote or final backslash; change it.")


def _topology_first(data: Any) -> Any:
    """topology.yaml wants that key first, and Ansible may have sorted the mapping."""
    if not isinstance(data, list):
        return data
    return [
        {"topology": item["topology"]} | item if isinstance(item, dict) and "topology" in item else item
        for item in data
    ]
