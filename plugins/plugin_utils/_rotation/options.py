"""slurm_rotate_keys."""

from dataclasses import dataclass
from typing import Any

from .. import _input
from .._refusal import BadInput

_NAMES = {"munge": "munge_key", "auth": "auth_key", "auth/slurm": "auth_key", "slurm": "auth_key", "jwt": "jwt_key"}
_MARGINS = range(1, 21)


@dataclass(frozen=True)
class RotationOptions:
    # The secret's name. None stands for the one with which the cluster's hosts know each other.
    key: str | None
    margin: int


def read_options(value: Any) -> RotationOptions:
    if isinstance(value, str) and value:
        value = {"key": value}
    fields = _input.record(value, "slurm_rotate_keys", ["key", "margin"])
    name = str(fields["key"]).strip().lower().removesuffix("_key") if "key" in fields else None
    if name is not None and name not in _NAMES:
        # It may be a key, so it is not shown.
        raise BadInput(
            "slurm_rotate_keys.key says which key to replace; make it munge, auth or jwt. "
            "A new key of your own goes in slurm_munge_key, slurm_auth_key or slurm_jwt_key."
        )
    margin = _input.number(fields.get("margin", 2), "slurm_rotate_keys.margin")
    if margin not in _MARGINS:
        raise BadInput(f"slurm_rotate_keys.margin is {margin}; make it from {_MARGINS[0]} to {_MARGINS[-1]} seconds.")
    return RotationOptions(_NAMES[name] if name else None, margin)
