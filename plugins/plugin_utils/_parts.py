"""Parts that bring their own stages. The stage "upgrade.nodes" is "nodes" of `_upgrade/stages.py`."""

from importlib import import_module
from typing import Any, NamedTuple, Protocol, cast


class Call(NamedTuple):
    module: str
    arguments: dict[str, Any]
    # The names of those that the module is given.
    secrets: tuple[str, ...] = ()
    # Argument -> the file on the control node whose copy it names.
    uploads: dict[str, str] | None = None


class Part(Protocol):
    """Each function is given the run's Progress, and the stage's own name."""

    def hosts(self, progress: Any, stage: str) -> list[str]: ...

    def calls(self, progress: Any, stage: str, host: str) -> list[Call]: ...


def part_of(stage: str) -> tuple[Part, str]:
    name, __, own_name = stage.partition(".")
    return cast(Part, import_module(f"._{name}.stages", __package__)), own_name
