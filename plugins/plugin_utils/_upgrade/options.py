"""slurm_upgrade."""

import math
from dataclasses import dataclass
from typing import Any

from .. import _input
from .._refusal import BadInput

# The most that Slurm takes.
LONGEST_TIMEOUT = 65533
_DEFAULTS = {
    "first_batch": 1,
    "batch": "10%",
    "pause": False,
    "backup": True,
    "packages": [],
    "slurmd_timeout": LONGEST_TIMEOUT,
    # A command that meets a controller which stands by sleeps for half of this.
    "slurmctld_timeout": 600,
}
_FEWEST_IN_A_SHARE = 5


@dataclass(frozen=True)
class Options:
    # A number of nodes, or a share such as "10%".
    first_batch: str
    batch: str
    pause: bool
    backup: bool
    packages: list[str]
    timeouts: dict[str, int]

    def batch_sizes(self, nodes: int) -> list[int]:
        """The first batch's, and that of each later one."""
        return [_size(self.first_batch, nodes, 1), _size(self.batch, nodes, _FEWEST_IN_A_SHARE)]


def read_options(value: Any) -> Options:
    fields = _DEFAULTS | _input.record(value, "slurm_upgrade", list(_DEFAULTS))
    return Options(
        first_batch=_batch(fields["first_batch"], "slurm_upgrade.first_batch"),
        batch=_batch(fields["batch"], "slurm_upgrade.batch"),
        pause=_input.boolean(fields["pause"], "slurm_upgrade.pause"),
        backup=_input.boolean(fields["backup"], "slurm_upgrade.backup"),
        packages=[_input.name(*item) for item in _input.sequence(fields["packages"], "slurm_upgrade.packages")],
        timeouts={
            "SlurmdTimeout": _seconds(fields["slurmd_timeout"], "slurm_upgrade.slurmd_timeout"),
            "SlurmctldTimeout": _seconds(fields["slurmctld_timeout"], "slurm_upgrade.slurmctld_timeout"),
        },
    )


def _batch(value: Any, where: str) -> str:
    return _input.text(value, where, r"[1-9]\d{0,6}|([1-9]\d?|100) ?%", 'a number of nodes, or a share such as "10%"')


def _size(batch: str, nodes: int, fewest: int) -> int:
    return max(fewest, math.ceil(nodes * int(batch[:-1]) / 100)) if batch.endswith("%") else int(batch)


def _seconds(value: Any, where: str) -> int:
    if not 1 <= (seconds := _input.number(value, where)) <= LONGEST_TIMEOUT:
        raise BadInput(f"{where} is {_input.shown(value)}; make it from 1 to {LONGEST_TIMEOUT} seconds.")
    return seconds
