"""Rehearse slurmctld on the new files and a copy of the live state."""

import functools
import os
import pwd
import socket
import time
from typing import List, NamedTuple, Optional

from .._client import client_config
from .._commands import HostError
from . import jobs, network, stand_ins, state, view
from .live import LiveController
from .process import Process
from .settings import Settings
from .stage import Request, Stage
from .verdict import EndedJob, Verdict

_CLIENT_CONFIG = view.SCRATCH + "/client.conf"
_MAX_COPIES = 3


class Outcome(NamedTuple):
    fatal: Optional[str]
    queue: jobs.Queue
    log: str


def rehearse(request: Request) -> Verdict:
    count = None
    try:
        stage = Stage(request, "SlurmUser")
        live = LiveController(request.config, stage.settings)
        stamp = state.stamp(live.state_folder)
        queue = live.queue()
        if queue is not None:
            count = _unfinished(queue)
            return _against_live_queue(stage, live, queue, stamp)
        if live.answers:
            raise HostError("the live slurmctld answers a ping, but squeue fails")
        copy = state.copy(live.state_folder)
        count = None if "job_state" in copy.files else 0
        return _from_state_alone(stage, copy, count)
    except (HostError, OSError, ValueError) as error:
        return Verdict(unable=str(error), jobs=count)


def primary_name(settings: Settings, hostname: str) -> str:
    """The host name to rehearse under: a backup controller under its own would only stand by."""
    hosts = [value.split("(")[0] for value in settings.values("SlurmctldHost")]
    hosts = hosts or [settings.get("ControlMachine"), settings.get("BackupController")]
    return hosts[0].split(",")[0] if {hostname, hostname.split(".")[0]} & set(hosts[1:]) else hostname


def _against_live_queue(stage: Stage, live: LiveController, first: jobs.Queue, stamp: state.Stamp) -> Verdict:
    """The saved state lags the live queue by seconds, so copy it again until it covers the jobs seen at first."""
    for __ in range(_MAX_COPIES):
        outcome = _perform(stage, state.copy(live.state_folder))
        if outcome.fatal:
            return Verdict(fatal=outcome.fatal, jobs=_unfinished(first))
        now = live.queue()
        if now is None:
            raise HostError("the live slurmctld stopped answering")
        behind = jobs.lagging(first, now, outcome.queue)
        if not behind:
            return Verdict(jobs=_unfinished(now), ended=_describe(jobs.ended(now, outcome.queue), outcome))
        live.ask_for_save()
        if not state.wait_for_save(live.state_folder, stamp):
            break
        stamp = state.stamp(live.state_folder)
    raise HostError(
        f"the state in {live.state_folder} stays behind the live queue (job {behind[0]}, for one); "
        "check that slurmctld can write there, and that this host sees the same folder"
    )


def _from_state_alone(stage: Stage, copy: state.State, count: Optional[int]) -> Verdict:
    start = int(time.time())
    outcome = _perform(stage, copy)
    if outcome.fatal:
        return Verdict(fatal=outcome.fatal, jobs=count)
    ended = jobs.ended_since(start, outcome.queue, jobs.reasons_in(outcome.log))
    return Verdict(jobs=_unfinished({**outcome.queue, **ended}), ended=_describe(ended, outcome))


def _perform(stage: Stage, copy: state.State) -> Outcome:
    hostname = primary_name(stage.settings, socket.gethostname())

    def work() -> Outcome:
        state.restore(copy, stage.uid)
        daemon = stage.start(["slurmctld", "-D", "-v", "-f", stage.request.config])
        if daemon.lives_until(network.is_listening, stage.deadline):
            output = _ask(stage, daemon, hostname, [*jobs.SQUEUE, "--states=all"])
            if output is not None:
                return Outcome(None, jobs.parse_queue(output), daemon.log)
        folder = stage.settings.get("StateSaveLocation", "StateSaveLocation")
        return Outcome(stage.refusal(daemon).replace(stand_ins.STATE, folder), {}, "")

    known_tres = copy.files.get("last_tres", b"")
    return stage.perform(hostname, lambda: stand_ins.for_controller(stage.settings, known_tres), work)


def _ask(stage: Stage, daemon: Process, hostname: str, argv: List[str]) -> Optional[str]:
    """Run a command against the rehearsed controller. None means that the controller died."""
    config = client_config(stage.settings.values, hosts=[f"{hostname}({network.OWN_ADDRESS})"], timeout=100)
    view.put(_CLIENT_CONFIG, os.fsencode(config))
    command = stage.start(argv, 0, SLURM_CONF=_CLIENT_CONFIG, **jobs.SQUEUE_ENVIRONMENT)
    if daemon.lives_until(lambda: command.exit_code is not None, stage.deadline) and command.exit_code == 0:
        return command.log
    # A dying daemon drops its connections a moment before it has gone.
    grace = time.monotonic() + 1
    if daemon.lives_until(lambda: time.monotonic() > grace, grace + 1):
        raise HostError(f"{argv[0]} cannot reach the rehearsed slurmctld:\n{command.last_words()}")
    return None


def _unfinished(queue: jobs.Queue) -> int:
    return sum(job.unfinished for job in queue.values())


def _describe(ended: jobs.Queue, outcome: Outcome) -> List[EndedJob]:
    reasons = jobs.reasons_in(outcome.log) if ended else {}
    return [
        EndedJob(
            job.label,
            _user_name(job.uid),
            job.state,
            job.seconds_running,
            job.nodes,
            job.partition,
            reasons.get(number, outcome.queue[number].reason),
        )
        for number, job in sorted(ended.items())
    ]


@functools.lru_cache(maxsize=None)
def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)
