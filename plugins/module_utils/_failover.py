"""What a controller does because it is one of several."""

import os
from typing import Optional

from . import _files
from ._client import DOWN, IN_CHARGE, Controllers, values_at
from ._commands import HostError, run
from ._layout import GENERATION, SLURM_CONF, STATE_GENERATION

_MARK = ".hpcops-slurm-mark"


def leave_mark(folder: str, owner: str, token: Optional[str]) -> None:
    """Put a token into the state folder for the other controllers to find, or with None take it away."""
    _files.make_folder(folder)
    if os.stat(folder).st_uid == 0 and not os.listdir(folder):
        _files.set_access(folder, owner, "0700")
    with _files.as_owner_of(folder):
        _files.remove(os.path.join(folder, _MARK))
        if token:
            _write(os.path.join(folder, _MARK), token.encode())


def has_mark(folder: str, token: str) -> bool:
    if not os.path.isdir(folder):
        return False
    with _files.as_owner_of(folder):
        # Listing the folder makes an NFS client look again.
        return _MARK in os.listdir(folder) and _files.read(os.path.join(folder, _MARK)) == token.encode()


def stamp_state() -> None:
    """Record which config the state goes with. The unit of a controller that missed a change then will not start."""
    generation = _files.read(GENERATION)
    for folder in values_at(SLURM_CONF)("StateSaveLocation")[-1:]:
        if not os.path.isdir(folder):
            return
        with _files.as_owner_of(folder):
            if generation:
                _write(os.path.join(folder, STATE_GENERATION), generation)
            else:
                _files.remove(os.path.join(folder, STATE_GENERATION))


def is_backup_in_charge(config: str) -> bool:
    controllers = Controllers(config)
    return controllers.own in controllers.hosts[1:] and controllers.state(str(controllers.own)) == IN_CHARGE


def take_charge_again() -> None:
    """A restarted backup stands by for SlurmctldTimeout, even if it was in charge a moment ago."""
    controllers = Controllers(SLURM_CONF)
    if controllers.own is None:
        raise HostError("this host is no SlurmctldHost")
    place = controllers.hosts.index(controllers.own)
    if place and all(controllers.state(host) == DOWN for host in controllers.hosts[:place]):
        run(["scontrol", "takeover", str(place)], env={"SLURM_CONF": SLURM_CONF})


def _write(path: str, content: bytes) -> None:
    with open(path + ".new", "wb") as sink:
        sink.write(content)
    os.rename(path + ".new", path)
