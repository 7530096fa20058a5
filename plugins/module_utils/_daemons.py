"""Start, reload and stop services, and prove that they work afterwards."""

import time
from typing import Any, Dict, List

from . import _systemd, _units
from ._commands import HostError, must, run
from ._manifest import Manifest

_SERVERS = ("slurmctld", "slurmdbd", "slurmrestd")
_RESUME = "hpcops-slurm-resume-"


def enable(names: List[str]) -> None:
    """The caller reloads systemd. Debian would also tend init scripts, which systemd ignores, at two reloads each."""
    must(["systemctl", "--no-reload", "enable", *names], env={"SYSTEMCTL_SKIP_SYSV": "1"})


def act(service: Dict[str, Any], actions: List[str], manifest: Manifest) -> None:
    """Restart and reload a service as `actions` say. One that is not running is started."""
    name, began = service["name"], time.time()
    was_active = _systemd.is_active(name)
    restart, reload = "restart" in actions or not was_active, "reload" in actions
    try:
        if name in _SERVERS:
            # Imported here, so that a compute node never compiles it.
            from . import _servers

            _servers.ACTS[name](service, restart, reload, manifest)
        elif restart or reload:
            _units.renew(name, restart)
            _prove(name, was_active)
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
    _units.order(*(["disable", "--now"] if for_good else ["stop"]), name)


def _prove(name: str, was_active: bool) -> None:
    if name == "slurmd":
        if not was_active:
            cancel_resume(name)
        _units.settle(name)
    elif name == "sackd":
        must(["sinfo", "--summarize"], timeout=120)
