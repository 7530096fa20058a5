"""Raise Slurm's time-outs in a controller's slurm.conf, in a way that can be undone to the byte."""

import re
from typing import Dict

from .. import _files
from .._client import values_in
from .._commands import HostError, run
from .._layout import SLURM_CONF, read_text

DEFAULTS = {"SlurmdTimeout": 300, "SlurmctldTimeout": 120}
_SET_ASIDE = "#hpcops.slurm.upgrade# "
_HEADING = "\n# Raised by hpcops.slurm.upgrade, until it ends.\n"


def raised(text: str, seconds: Dict[str, int]) -> str:
    """A time-out that is longer already stays, and so does 0, which means never."""
    text, added = restored(text), ""
    for key, wanted in sorted(seconds.items()):
        line = re.compile(rf"^{key}=(\d+)$", re.IGNORECASE | re.MULTILINE)
        current = int([DEFAULTS[key], *line.findall(text)][-1])
        if 0 < current < wanted:
            text, added = line.sub(_SET_ASIDE + r"\g<0>", text), f"{added}{key}={wanted}\n"
    return text + _HEADING + added if added else text


def restored(text: str) -> str:
    """Whatever an administrator has appended meanwhile stays."""
    text = re.sub(re.escape(_HEADING) + r"(Slurm(ctl)?dTimeout=\d+\n)*", "", text)
    return re.sub("(?m)^" + re.escape(_SET_ASIDE), "", text)


def set_on_disk(seconds: Dict[str, int]) -> None:
    """With no time-outs, the file is again as site.yml wrote it."""
    content, found = _files.read(SLURM_CONF), _files.describe(SLURM_CONF)
    if content is None or found is None:
        raise HostError(f"{SLURM_CONF} is missing.")
    new = raised(content.decode("utf-8", "surrogateescape"), seconds).encode("utf-8", "surrogateescape")
    if new != content:
        _files.write(SLURM_CONF, new, found["owner"], found["mode"])


def are_in_force() -> bool:
    """Whether the live slurmctld has the time-outs of the file."""
    written, live = values_in(read_text(SLURM_CONF) or ""), run(["scontrol", "show", "config"]).stdout
    wanted = {key: [default, *written(key)][-1] for key, default in DEFAULTS.items()}
    return all(re.search(rf"^{key} += {seconds} sec", live, re.MULTILINE) for key, seconds in wanted.items())
