"""Read slurm_firewall."""

from typing import Any

from .. import _input
from .._refusal import BadInput

# The zones that are named, none for "find it", or None for "leave the firewall alone".
Choice = tuple[str, ...] | None


def read_firewall(value: Any) -> Choice:
    if value is None:
        return ()
    try:
        return () if _input.boolean(value, "slurm_firewall") else None
    except BadInput:
        expected = "true, false, or the name of a firewalld zone"
        items = _input.sequence(value, "slurm_firewall") if isinstance(value, list) else [(value, "slurm_firewall")]
        return tuple(dict.fromkeys(_input.text(item, where, r"\w[\w+-]*", expected) for item, where in items))
