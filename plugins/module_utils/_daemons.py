"""Start, reload and stop services, and prove that they work afterwards."""

import time
from typing import Any, Dict, List

from . import _failover, _slurmdbd, _slurmrestd, _systemd
from ._backup import owed
from ._commands import HostError, must, run
from ._database import Database
from ._layout import SLURM_CONF
from ._manifest import Manifest
from ._slurm import Controller

# A daemon that is alive may be reading a very long queue.
_ANSWER_SECONDS = 600
# A daemon that systemd does not wait for dies of a bad config within this time.
_SETTLE_SECONDS = 1.0
_RESUME = "hpcops-slurm-resume-"


def enable(names: List[str]) -> None:
    """The caller reloads systemd. Debian would also tend init scripts, which systemd ignores, at two reloads each."""
    must(["systemctl", "--no-reload", "enable", *names], env={"SYSTEMCTL_SKIP_SYSV": "1"})


def act(service: Dict[str, Any], actions: List[str], manifest: Manifest) -> None:
    """Restart and reload a service as `actions` say. One that is not running is started."""
    name, began = service["name"], time.time()
    state = _systemd.states([name])[name]
    try:
        restart = "restart" in actions or not state["active"]
        if name == "slurmctld" and service.get("stage") != "nodes":
            _act_on_controller(service, restart, "reload" in actions, manifest)
        elif restart or "reload" in actions:
            if name == "slurmdbd":
                _slurmdbd.prepare(is_local="mariadb" in manifest.services)
                owed.load_database()
            _systemctl("restart" if restart else "reload", name)
            if name == "slurmd" and not state["active"]:
                cancel_resume(name)
            _await(service)
        if service.get("cluster"):
            _slurmdbd.register(service["cluster"])
    except HostError as error:
        raise HostError(f"{error}\n{_systemd.last_words(name, began, service.get('log'))}".rstrip()) from error


def pause(name: str, seconds: int) -> None:
    """Stop a service. It starts again by itself if the run does not come back in time."""
    cancel_resume(name)
    timer = ["--unit", _RESUME + name, f"--on-active={seconds}", "--timer-property=AccuracySec=1", "--collect"]
    must(["systemd-run", *timer, "systemctl", "start", name])
    stop(name)


def cancel_resume(name: str) -> None:
    run(["systemctl", "stop", f"{_RESUME}{name}.timer", f"{_RESUME}{name}.service"])


def stop(name: str, for_good: bool = False) -> None:
    _systemctl(*(["disable", "--now"] if for_good else ["stop"]), name)


def _act_on_controller(service: Dict[str, Any], restart: bool, reconfigure: bool, manifest: Manifest) -> None:
    controller = Controller()
    was_acting = _systemd.is_active("slurmctld") and _failover.is_backup_in_charge(SLURM_CONF)
    _failover.stamp_state()
    if restart:
        _systemctl("restart", "slurmctld")
        _await_controller(controller, was_acting)
        owed.hold_jobs(controller)
        controller.set_partitions(manifest.partitions)
    # Only a reconfigure sends the files to hosts that take their config from the controller.
    if reconfigure or (restart and service.get("serves")):
        controller.answers()
        result = controller.reconfigure()
        if result.rc != 0:
            raise HostError("slurmctld refused the new config: " + result.output)
        _await_controller(controller, was_acting)
    controller.set_partitions(manifest.partitions)
    manifest.partitions = {}
    if service.get("drain"):
        controller.drain(service["drain"]["nodes"], service["drain"]["reason"])


def _await_controller(controller: Controller, was_acting_backup: bool) -> None:
    deadline = time.monotonic() + _ANSWER_SECONDS
    while True:
        # Asking a dead controller takes its whole MessageTimeout, so ask systemd first.
        time.sleep(0.1)
        if not _systemd.is_active("slurmctld"):
            raise HostError("slurmctld died:")
        if controller.answers():
            return
        if was_acting_backup:
            _failover.take_charge_again()
        if time.monotonic() > deadline:
            raise HostError(f"slurmctld runs, but has not answered in {_ANSWER_SECONDS} s:")


def _await(service: Dict[str, Any]) -> None:
    name = service["name"]
    if name == "slurmdbd":
        _slurmdbd.await_answer()
        # The answer may have been the other one's.
        if "dbdbackuphost" in Database.of().settings:
            _settle(name)
    elif name == "slurmrestd" and service.get("listen"):
        _slurmrestd.await_answer(service["listen"])
    elif name == "slurmctld":
        _settle(name)
        # A primary that returns takes charge, and for a moment nobody answers.
        _await_controller(Controller(), was_acting_backup=False)
    elif name == "sackd":
        must(["sinfo", "--summarize"], timeout=120)
    elif name == "slurmd":
        _settle(name)


def _settle(name: str) -> None:
    if run(["systemctl", "show", "--property=Type", "--value", name]).stdout.strip() != "notify":
        time.sleep(_SETTLE_SECONDS)
        if not _systemd.is_active(name):
            raise HostError(f"{name} died:")


def _systemctl(*arguments: str) -> None:
    # Failures in quick succession make systemd refuse the start that would mend them.
    if arguments[0] == "restart":
        run(["systemctl", "reset-failed", arguments[-1]])
    result = run(["systemctl", *arguments], timeout=_ANSWER_SECONDS)
    if result.rc != 0:
        raise HostError(f"{arguments[-1]} did not {arguments[0]} ({result.output.splitlines()[0]})")
