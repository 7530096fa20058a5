"""Rehearse slurmdbd on the new files, as far as its first try to reach the database."""

import os
import re
import socket
from typing import Optional

from .._commands import HostError
from .._layout import DATABASE_PASSWORD
from . import view
from .stage import Request, Stage
from .stand_ins import WORK
from .verdict import Verdict

_WANTS_DATABASE = re.compile("mysql_real_connect failed|The database must be up")


def rehearse(request: Request) -> Verdict:
    try:
        # The real password has no business here, and may not be installed yet.
        files = {**request.files, DATABASE_PASSWORD: "StoragePass=rehearsal\n"}
        stage = Stage(request._replace(files=files), "SlurmUser")
        edited = stage.settings.edited({"LogFile": os.devnull, "PidFile": WORK + "/slurmdbd.pid"}, {})
        return Verdict(fatal=stage.perform(socket.gethostname(), lambda: edited, lambda: _refusal(stage)))
    except (HostError, OSError, ValueError) as error:
        return Verdict(unable=str(error))


def _refusal(stage: Stage) -> Optional[str]:
    for path in (stage.request.config, DATABASE_PASSWORD):
        view.put(path, os.fsencode(view.read(path)), 0o600, stage.uid)
    daemon = stage.start(["slurmdbd", "-D", "-v"], SLURM_CONF=stage.settings.beside("slurm.conf"))
    if daemon.lives_until(lambda: bool(_WANTS_DATABASE.search(daemon.log)), stage.deadline):
        return None
    return stage.refusal(daemon)
