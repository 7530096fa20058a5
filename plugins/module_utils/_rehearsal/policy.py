"""Submit and modify jobs on a rehearsed controller, and note what becomes of them.

The controller starts with an empty queue and no slurmd, so the results do not depend on the day and no job can run.
"""

import contextlib
import grp
import itertools
import os
import pwd
import re
import socket
import time
from typing import Any, Dict, List, Mapping, NamedTuple, Optional, Sequence

from .._commands import HostError
from . import network, replies, stand_ins, state
from .controller import primary_name
from .live import LiveController
from .process import Process
from .settings import Settings
from .stage import Request, Stage

ORDINARY_USER = "policy-test"
_FIRST_SPARE_UID = 59000
_SCRIPT = "/tmp/job.sh"
_COMMAND_SECONDS = 20
_SECONDS_PER_TRIAL = 1
_POLL_SECONDS = 0.001


class Trial(NamedTuple):
    """An empty user is an ordinary one, who exists only in the fence."""

    command: str
    options: Sequence[str]
    user: str = ""
    script: str = "#!/bin/sh\ntrue\n"
    modify: Sequence[str] = ()
    modify_user: str = ""


class Report(NamedTuple):
    fatal: Optional[str] = None
    unable: Optional[str] = None
    # One for each trial, up to any that left the controller hanging or dead. Then no job's fields are known.
    results: Sequence[Dict[str, Any]] = ()


def rehearse(request: Request, trials: Sequence[Trial]) -> Report:
    try:
        users = _accounts(trials)
        request = request._replace(timeout=request.timeout + _SECONDS_PER_TRIAL * len(trials))
        stage = Stage(request, "SlurmUser", list(users.values()))
        saved = state.copy(LiveController(request.config, stage.settings).state_folder, only="resv_state")

        def prepare() -> Dict[str, str]:
            files = stand_ins.for_controller(stage.settings, b"")
            return {**files, **stand_ins.for_commands(Settings(request.config, {**request.files, **files}))}

        def work() -> Report:
            state.restore(saved, stage.uid)
            daemon = stage.start(["slurmctld", "-D", "-v", "-f", request.config])
            if not daemon.lives_until(network.is_listening, stage.deadline) or not _answers(stage, daemon):
                return Report(fatal=stage.refusal(daemon))
            return Report(results=_Session(stage, daemon, users).try_all(trials))

        return stage.perform(primary_name(stage.settings, socket.gethostname()), prepare, work)
    except (HostError, OSError, ValueError) as error:
        return Report(unable=str(error))


def _accounts(trials: Sequence[Trial]) -> Dict[str, pwd.struct_passwd]:
    """The named users that this host knows, and under the empty name the ordinary one."""
    uid = next(uid for uid in itertools.count(_FIRST_SPARE_UID) if not _is_taken(uid))
    found = {"": pwd.struct_passwd((ORDINARY_USER, "x", uid, uid, "", "/tmp", "/bin/sh"))}
    for name in {name for trial in trials for name in (trial.user, trial.modify_user) if name}:
        with contextlib.suppress(KeyError):
            found[name] = pwd.getpwuid(int(name)) if name.isdecimal() else pwd.getpwnam(name)
    return found


def _is_taken(number: int) -> bool:
    for look_up in (pwd.getpwuid, grp.getgrgid):
        with contextlib.suppress(KeyError):
            return bool(look_up(number))
    return False


def _answers(stage: Stage, daemon: Process) -> bool:
    """slurmctld listens before it has loaded its plugins."""
    ping = stage.start(["scontrol", "ping"])
    grace = time.monotonic() + 1
    return daemon.lives_until(lambda: ping.exit_code is not None, stage.deadline) and (
        ping.exit_code == 0 or daemon.lives_until(lambda: time.monotonic() > grace, grace + 1)
    )


class _Session:
    def __init__(self, stage: Stage, daemon: Process, users: Mapping[str, pwd.struct_passwd]) -> None:
        self._stage, self._daemon, self._users = stage, daemon, users
        self._is_lost = False

    def try_all(self, trials: Sequence[Trial]) -> List[Dict[str, Any]]:
        self._daemon.news()
        results = []
        for trial in trials:
            submitted = self._submit(trial)
            modified = self._modify(trial, submitted.job) if trial.modify and submitted.job else None
            results.append((submitted, modified))
            if self._is_lost:
                break
        jobs = None if self._is_lost else self._jobs()
        return [
            {
                "submit": dict(submitted._asdict()),
                "modify": dict(modified._asdict()) if modified else None,
                "fields": None if jobs is None else jobs.get(submitted.job, {}),
            }
            for submitted, modified in results
        ]

    def _submit(self, trial: Trial) -> replies.Reply:
        ending = {"sbatch": [_SCRIPT], "srun": ["true"], "salloc": []}[trial.command]
        if trial.command == "sbatch" and any(re.match("--wrap(=|$)", option) for option in trial.options):
            ending = []
        with open(_SCRIPT, "wb") as script:
            script.write(os.fsencode(trial.script))
        return self._run([trial.command, *trial.options, *ending], trial.user)

    def _modify(self, trial: Trial, job: str) -> replies.Reply:
        return self._run(["scontrol", "update", f"JobId={job}", *trial.modify], trial.modify_user or trial.user)

    def _run(self, argv: List[str], name: str) -> replies.Reply:
        if name not in self._users:
            return replies.Reply(replies.UNSENT, f"this host knows no user {name}; name one that it knows")
        user = self._users[name]
        command = self._stage.start(argv, user, USER=user.pw_name, LOGNAME=user.pw_name, HOME=user.pw_dir)
        deadline = time.monotonic() + _COMMAND_SECONDS
        # srun and salloc wait for nodes that never come. Once killed, they leave their job pending.
        while command.exit_code is None and not (argv[0] in ("srun", "salloc") and replies.job_in(command.log)):
            if self._daemon.exit_code is not None or time.monotonic() > deadline:
                break
            time.sleep(_POLL_SECONDS)
        exit_code = command.exit_code
        command.kill()
        reply = replies.read(argv[0], exit_code, command.log, self._daemon.news())
        if reply.verdict == replies.ACCEPT or (exit_code is not None and self._is_alive(reply)):
            return reply
        self._is_lost = True
        if self._daemon.exit_code is not None:
            return replies.Reply(replies.UNSENT, f"slurmctld died of it:\n{self._daemon.last_words()}")
        return replies.Reply(replies.UNSENT, f"no answer in {_COMMAND_SECONDS} s; look for an endless loop or a wait")

    def _is_alive(self, reply: replies.Reply) -> bool:
        """A dying daemon drops its connections a moment before it has gone."""
        if replies.is_cut_off(reply.output):
            time.sleep(1)
        return self._daemon.exit_code is None

    def _jobs(self) -> Dict[str, Dict[str, str]]:
        command = self._stage.start(["scontrol", "--all", "show", "job"])
        if not self._daemon.lives_until(lambda: command.exit_code is not None, self._stage.deadline):
            raise HostError(f"the rehearsed slurmctld died:\n{self._daemon.last_words()}")
        return replies.parse_jobs(command.log)
