"""Give systemd an order about a service."""

import time

from . import _systemd
from ._commands import HostError, run

# A daemon that is alive may be reading a very long queue.
START_SECONDS = 600
# A daemon that systemd does not wait for dies of a bad config within this time.
_SETTLE_SECONDS = 1.0


def order(*arguments: str) -> None:
    """The verb comes first, and the service last."""
    result = run(["systemctl", *arguments], timeout=START_SECONDS)
    if result.rc != 0:
        why = result.output.partition("\n")[0] or f"systemctl exits with {result.rc}"
        raise HostError(f"{arguments[-1]} did not {arguments[0]} ({why})")


def renew(name: str, restart: bool) -> None:
    """Restart a service, or else reload it."""
    # Failures in quick succession make systemd refuse the start that would mend them.
    if restart:
        run(["systemctl", "reset-failed", name])
    order("restart" if restart else "reload", name)


def settle(name: str) -> None:
    if run(["systemctl", "show", "--property=Type", "--value", name]).stdout.strip() != "notify":
        time.sleep(_SETTLE_SECONDS)
        if not _systemd.is_active(name):
            raise HostError(f"{name} died:")
