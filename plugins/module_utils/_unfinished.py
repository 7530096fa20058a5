"""The note on a controller that a playbook is half done, and that only the same playbook can finish."""

from typing import Any, Dict

from . import _files
from ._layout import HOME, load, store

_NOTE = HOME + "/unfinished.json"


def read() -> Dict[str, Any]:
    return load(_NOTE)


def begin(playbook: str, details: Dict[str, Any]) -> None:
    store(_NOTE, dict(details, playbook=playbook))


def end() -> None:
    _files.remove(_NOTE)
