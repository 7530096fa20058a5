"""Bring the database to what is wanted."""

import tempfile
from typing import Any, Callable, Dict, Iterable, List, Mapping, Optional

from .._commands import HostError, run
from .._words import abridged
from .changes import ADD, REMOVE, Change, as_diff, compare
from .commands import Command, Writer
from .harm import Rules, in_use, stranded
from .jobs import enforced, read_queue, running_settings
from .state import State, read_state
from .target import final, midway, unknown_tres
from .tree import ASSOCIATION, USER, AccountingError, Key, Records
from .wanted import Wanted

_MOST_ROUNDS = 6
_COMMAND_SECONDS = 3600


class Database:
    def __init__(self, cluster: str, env: Mapping[str, str], wanted: Wanted) -> None:
        self.cluster, self.env, self.wanted = cluster.lower(), env, wanted
        self.first = self.state = read_state(self.cluster, env)
        if self.cluster not in self.state.clusters:
            raise HostError(f"The database has no cluster {self.cluster}. slurmctld adds it when it starts.")

    def made(self) -> List[Change]:
        """What has changed since the first reading, less the defaults that Slurm fills in."""
        return [
            change._replace(new={field: value for field, value in change.new.items() if field in stated})
            for change in compare(self.first.records, self.state.records)
            for stated in [self.wanted.records.get(change.key, {}) if change.action == ADD else change.new]
        ]

    def add(self) -> None:
        self._reach(lambda state: midway(state, final(state, self.wanted)))

    def finish(self) -> None:
        self._reach(lambda state: final(state, self.wanted))

    def _reach(self, goal: Callable[[State], Records]) -> None:
        """sacctmgr's exit code says little, so the database is the judge.

        slurmdbd also wants each default QOS allowed after every command, so one may have to wait for another.
        """
        errors: List[str] = []
        previous: Optional[List[Change]] = None
        for turn in range(_MOST_ROUNDS + 1):
            target = goal(self.state)
            changes = compare(self.state.records, target)
            if not changes:
                return
            if changes == previous or turn == _MOST_ROUNDS:
                break
            writer = Writer(
                self.cluster, {**self.wanted.spellings, **self.state.spellings}, bool(self.state.clusters[1:])
            )
            # Nothing is removed until all else is seen to be in place.
            due = [change for change in changes if change.action != REMOVE] or changes
            errors = [error for error in map(self._run, writer.commands(due, self.state.records, target)) if error]
            if any("not remove the default account" in error for error in errors):
                errors += filter(None, map(self._run, writer.detour(due, self.state.records)))
            previous, self.state = changes, read_state(self.cluster, self.env)
        left = ["  " + str(change) for change in changes]
        raise HostError("\n".join(["slurmdbd did not take these changes:", *abridged(left, 10), *abridged(errors, 5)]))

    def _run(self, command: Command) -> str:
        """Returns sacctmgr's complaint, if any."""
        with tempfile.NamedTemporaryFile(prefix="hpcops-accounts-") as file:
            file.write(command.file.encode())
            file.flush()
            argv = ["sacctmgr", "--immediate", *command.words, *(["file=" + file.name] if command.file else [])]
            result = run(argv, _COMMAND_SECONDS, self.env)
        if result.rc == 0 and not result.stderr:
            return ""
        words = (result.stderr.strip() or result.output).splitlines()
        return f"`{' '.join(argv)[:300]}` said: " + " ".join(" ".join(words[:10]).split())


def may_harm(changes: List[Change], before: Records) -> bool:
    """New records cannot, but for a partition association, which takes over from the user's general one."""
    return any(
        change.action != ADD
        or (change.key.kind == ASSOCIATION and change.key.partition and Key(USER, change.key.name) in before)
        for change in changes
    )


def needs_usage(*all_records: Records) -> bool:
    return any(
        fields.get("GrpTRESMins") or fields.get("GrpWall") for records in all_records for fields in records.values()
    )


def converge(database: Database, allowed: Iterable[str], check_mode: bool) -> Dict[str, Any]:
    """The result of the module. `allowed` names the users whose jobs may be stranded."""
    before = database.state.records
    target = final(database.state, database.wanted)
    changes = compare(before, target)
    errors = list(unknown_tres(database.wanted, database.state.tres).values())
    if not errors and may_harm(changes, before):
        errors = _objections(database, target, allowed)
    if errors:
        raise AccountingError(*errors)
    if not check_mode:
        database.add()
        database.finish()
    return {"changed": bool(changes), "changes": [str(change) for change in changes], "diff": as_diff(changes)}


def _objections(database: Database, target: Records, allowed: Iterable[str]) -> List[str]:
    before = database.state.records
    try:
        settings = running_settings(database.env)
        if settings["clustername"].lower() != database.cluster:
            raise HostError(f"This host asks that of {settings['clustername']}, not {database.cluster}.")
        enforcing = enforced(settings["accountingstorageenforce"])
        queue = read_queue(database.env, "limits" in enforcing and needs_usage(target))
    except HostError as error:
        raise AccountingError(f"Changes and removals need slurmctld, to see that no job suffers. {error}") from error
    harms = stranded(Rules(before, enforcing, queue.partitions), Rules(target, enforcing, queue.partitions), queue)
    spared = {user.lower() for user in allowed}
    return in_use(before, target, queue.jobs, queue.partitions) or [
        harm.message for harm in harms if harm.user not in spared
    ]
