"""Look at and finish a root that has no systemd running."""

import contextlib
import glob
import os
import shutil
from typing import Any, Dict, List

from . import _files
from ._access import sshd
from ._access import state as access
from ._apply import apply
from ._commands import must, run
from ._layout import ORIGINAL, PREVIOUS, WRITTEN, read_text
from ._manifest import Manifest
from ._survey import survey

_DAEMONS = frozenset({"munged", "slurmd", "slurmctld", "slurmdbd", "sackd"})
# Packages enable these whether or not the image is to run them.
_UNITS = ("munge", "slurmd", "sackd", "slurmctld", "slurmdbd", "slurmrestd")
_KEY_OWNERS = "/etc/systemd/system/{}.service.d/hpcops-slurm-keys.conf"
_OFFLINE = {"SYSTEMD_OFFLINE": "1"}


def survey_image(questions: Dict[str, Any]) -> Dict[str, Any]:
    return dict(survey(questions, has_systemd=False), running=_running())


def finish_image(work: Dict[str, Any], boot: Dict[str, Any], gate: Dict[str, Any], secrets: Dict[str, bytes]) -> bool:
    """Return whether anything changed."""
    pam_text = access.wanted(gate["request"], gate["accounts"])
    changes = [has_work(work), pam_text != sshd.current()]
    if has_work(work):
        apply(work, "image", secrets)
    if pam_text != sshd.current():
        sshd.write(pam_text)
    changes += [_remove_keys(boot["forbidden"]), _own_keys(boot["keys"], boot["services"])]
    return any([*changes, _enable_only(boot["services"])])


def has_work(work: Dict[str, Any]) -> bool:
    return bool(work["files"] or work["places"] or work["remove"])


def _running() -> List[str]:
    names = {process: _name_of(process) for process in glob.glob("/proc/[0-9]*")}
    return sorted({name for process, name in names.items() if name in _DAEMONS and not _is_elsewhere(process)})


def _name_of(process: str) -> str:
    with contextlib.suppress(ProcessLookupError):
        return (read_text(process + "/comm") or "").strip()
    return ""


def _is_elsewhere(process: str) -> bool:
    """A chroot may see the daemons of its host."""
    with contextlib.suppress(OSError):
        return not os.path.samefile(process + "/root", "/")
    return False


def _remove_keys(paths: List[str]) -> bool:
    """munge's package makes a key, and the files that are kept for a rollback may hold others."""
    manifest = Manifest()
    manifest.undo = {}
    manifest.save()
    shutil.rmtree(PREVIOUS, ignore_errors=True)
    copies = [folder + path for path in paths for folder in ("", WRITTEN, ORIGINAL) if os.path.lexists(folder + path)]
    for copy in copies:
        _files.remove(copy)
    return bool(copies)


def _own_keys(keys: Dict[str, Dict[str, str]], services: List[str]) -> bool:
    """Whatever brings a key cannot know the image's UIDs, and a daemon refuses a key that is not its own."""
    lines = ["# Managed by hpcops.slurm.", "[Service]"]
    for path, key in sorted(keys.items()):
        lines += [f"ExecStartPre=-+/bin/chown {key['owner']} {path}", f"ExecStartPre=-+/bin/chmod {key['mode']} {path}"]
    content = "\n".join([*lines, ""]).encode()
    stale = [path for path in map(_KEY_OWNERS.format, services) if _files.read(path) != content]
    for path in stale:
        _files.write(path, content, "root", "0644")
    return bool(stale)


def _enable_only(wanted: List[str]) -> bool:
    enabled = {name for name in _UNITS if run(["systemctl", "is-enabled", name], env=_OFFLINE).stdout == "enabled\n"}
    for verb, names in (("enable", set(wanted) - enabled), ("disable", enabled - set(wanted))):
        if names:
            must(["systemctl", verb, *sorted(names)], env=_OFFLINE)
    return enabled != set(wanted)
