"""Change sshd's PAM stack so that it changes back by itself, unless a new login confirms it in time.

The old file is kept under a second name. Undoing renames that, and confirming removes it, so only one can succeed.
"""

import contextlib
import os

from .. import _files
from .._commands import HostError, must, run
from . import sshd
from .sshd import BEFORE_TRIAL, SSHD

_TIMER = "hpcops-slurm-undo-access"
_UNDO = ["/bin/mv", "--force", BEFORE_TRIAL, SSHD]
# The timer does not outlast a reboot.
_BOOT_UNIT = f"/etc/systemd/system/{_TIMER}-at-boot.service"
_BOOT_LINK = f"/etc/systemd/system/multi-user.target.wants/{_TIMER}-at-boot.service"
_BOOT_TEXT = f"""[Unit]
Description=Undo a change to sshd's PAM stack that no login has confirmed
ConditionPathExists={BEFORE_TRIAL}
Before=ssh.service sshd.service

[Service]
Type=oneshot
ExecStart={" ".join(_UNDO)}
"""


def begin(text: str, seconds: int) -> None:
    _files.write(_BOOT_UNIT, _BOOT_TEXT.encode(), "root", "0644")
    _files.make_folder(os.path.dirname(_BOOT_LINK))
    os.symlink(_BOOT_UNIT, _BOOT_LINK)
    os.link(SSHD, BEFORE_TRIAL)
    timer = ["--unit", _TIMER, f"--on-active={seconds}", "--timer-property=AccuracySec=1", "--collect"]
    must(["systemd-run", *timer, *_UNDO])
    sshd.write(text)


def confirm() -> None:
    try:
        os.unlink(BEFORE_TRIAL)
    except FileNotFoundError:
        raise HostError("the new login came after the host had put the previous file back; run again.") from None
    finally:
        _clean_up()


def undo() -> None:
    """End any trial, this run's or a killed one's."""
    with contextlib.suppress(FileNotFoundError):
        os.rename(BEFORE_TRIAL, SSHD)
    # Renaming does nothing while both names are one file.
    _files.remove(BEFORE_TRIAL)
    _clean_up()


def _clean_up() -> None:
    if os.path.exists(_BOOT_UNIT):
        run(["systemctl", "stop", _TIMER + ".timer"])
        _files.remove(_BOOT_LINK)
        _files.remove(_BOOT_UNIT)
