"""Which plays the roles can work in, and whose turn it is in one."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ...module_utils._hostlist import fold
from .._refusal import Refusal
from .._run import STARTED, Outcome, Run
from .._variables import GROUPS, VARIABLES

COLLECTION = "hpcops.slurm."
# With no other role in the play, these need no cluster, and work on each of its hosts.
STANDALONE = frozenset({"build", "metrics"})
_LOCKSTEP = ("linear", "debug")


def ours(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.removeprefix(COLLECTION) for name in names if name.startswith(COLLECTION))


class Notes:
    """What the tasks of a play tell each other. It is kept apart from the run, whose first step empties that."""

    def __init__(self, temporary_folder: str) -> None:
        self._notes = Run(os.path.join(temporary_folder, "roles"))

    def join(self, play: str, host: str) -> bool:
        """Whether this is the play's first role that the host has come to."""
        is_first = not self._notes.get("outcomes/" + play, host)
        self._notes.note(play, host, Outcome(STARTED))
        return is_first

    def begin(self, play: str, listed: frozenset[str], hosts: list[str]) -> None:
        if passed_over := set(hosts) - set(self._notes.hosts_of(play)):
            raise Refusal(
                f"A condition keeps {fold(passed_over)} out of the first Slurm role, which does the work of all.\n"
                "Remove its `when`: the inventory's groups say what each host gets."
            )
        self._notes.put("listed", listed)

    @property
    def listed(self) -> frozenset[str]:
        listed: frozenset[str] = self._notes.get("listed")
        return listed

    def give_turn(self, hosts: Iterable[str]) -> None:
        self._notes.put("turn", frozenset(hosts))

    def has_turn(self, host: str) -> bool:
        return host in self._notes.get("turn")


def check_order(strategy: str, batch_size: int, play_size: int) -> None:
    """Each stage must end on all hosts before the next begins."""
    if not strategy.endswith(_LOCKSTEP):
        raise Refusal(f"The play's strategy is {strategy}, but the Slurm roles keep hosts in step; make it linear.")
    if batch_size < play_size:
        raise Refusal(
            f"The play takes {batch_size} of its {play_size} hosts at a time, but the Slurm roles plan, order and "
            "roll back a change for all at once; remove `serial`."
        )


def check_given(given: Mapping[str, Mapping[str, Any]], seen: Mapping[str, Any]) -> None:
    """`given` holds the variables set on each role. The first role cannot see those of a later one."""
    for role, variables in given.items():
        unseen = [name for name in variables if name in VARIABLES and variables[name] != seen.get(name)]
        if unseen and role.startswith(COLLECTION):
            raise Refusal(
                f"{', '.join(unseen)} is set on the role {role}, but all roles share one plan; "
                "set it in group_vars/all, or in the play's vars."
            )


def left_out(groups: Mapping[str, list[str]], hosts: list[str]) -> set[str]:
    """The cluster's hosts that the play lacks."""
    members = {host for group in GROUPS.values() for host in groups.get(group, ())}
    if members.isdisjoint(hosts):
        raise Refusal(
            f"No host of this play is in any of the groups {', '.join(GROUPS.values())}; put the hosts there."
        )
    return members.difference(hosts)
