"""slurm_retire and slurm_retire_wait, and what a run makes of them."""

from dataclasses import dataclass, field
from typing import Any

from ...module_utils._check.values import seconds
from ...module_utils._hostlist import HostlistError, expand, fold
from .. import _input
from .._refusal import BadInput

RECORD_KEY = "retired"


@dataclass(frozen=True)
class Retirement:
    """It is worked out after the survey, since the cluster's record says what was retired before."""

    # The nodes that this run retires.
    leaving: frozenset[str] = frozenset()
    # Those and the earlier ones, less any that return.
    nodes: frozenset[str] = frozenset()
    # Retired node -> its host, where the inventory still has one.
    hosts: dict[str, str] = field(default_factory=dict)
    # The retired nodes that the inventory or slurm_nodes still defines.
    still_defined: frozenset[str] = frozenset()


def stored(retirement: Retirement | None) -> dict[str, str]:
    """Its part of the cluster's record."""
    return {RECORD_KEY: fold(retirement.nodes)} if retirement and retirement.nodes else {}


def read_names(value: Any) -> list[str]:
    expected = "a node's name or a list of nodes, such as n[07-09]"
    names = []
    for item, where in _input.sequence(value, "slurm_retire"):
        try:
            names += expand(_input.text(item, where, r"[\w.+,\[\] \t-]+", expected))
        except HostlistError as error:
            raise BadInput(f"{where}: {error}.") from None
    return list(dict.fromkeys(names))


def read_wait(value: Any) -> float:
    where, expected = "slurm_retire_wait", 'minutes, "[days-]hours:minutes:seconds" or UNLIMITED'
    if isinstance(value, int) and value >= 60:
        raise BadInput(
            f"{where} is the number {value}, which is also how YAML reads a time with colons; put it in quotes."
        )
    limit = seconds(_input.text(value, where, expected=expected))
    if limit is None:
        raise BadInput(f"{where} is {_input.shown(value)}; make it {expected}.")
    return limit
