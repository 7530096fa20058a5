"""Rehearse slurmd on the new files, beside the live one."""

import re
import socket
from typing import Dict, Optional

from .._commands import HostError, must
from .._versions import release_of, traits
from . import stand_ins
from .settings import Settings
from .stage import Request, Stage
from .verdict import Verdict

_UP = "slurmd started on "
# What slurmd says of cgroups before it first writes to them or calls systemd, and so would say outside the fence too.
_TRUE_CGROUP_FAULT = re.compile(
    r"cannot find \w+ plugin for|Hybrid mode is not supported|CgroupPlugin=disabled|not a valid cgroup2 mountpoint"
    r"|incompatible memory enforcement|Could not open/read/parse|Unable to process configuration file"
)


def rehearse(request: Request, node_name: Optional[str]) -> Verdict:
    try:
        return Verdict(fatal=_refusal(Stage(request, "SlurmdUser"), node_name))
    except (HostError, OSError, ValueError) as error:
        return Verdict(unable=str(error))


def is_stopped_by_fence(words: str) -> bool:
    """Whether slurmd stopped only because it may not touch the host's cgroups."""
    return bool(re.search("cgroup|scope", words, re.IGNORECASE)) and not _TRUE_CGROUP_FAULT.search(words)


def _refusal(stage: Stage, node_name: Optional[str]) -> Optional[str]:
    """Try the files as they are; if the cgroup plugin gets as far as the fence, try the rest without it."""
    argv = ["slurmd", "-D", "-v", "-f", stage.request.config, *(["-N", node_name] if node_name else [])]

    def attempt(may_retry: bool) -> Optional[str]:
        daemon = stage.start(argv, stage.uid)
        if daemon.lives_until(lambda: _UP in daemon.log, stage.deadline):
            return None
        return "" if may_retry and is_stopped_by_fence(daemon.last_words()) else stage.refusal(daemon)

    hostname = socket.gethostname()
    refusal = stage.perform(hostname, lambda: stand_ins.for_node(stage.settings, True), lambda: attempt(True))
    if refusal != "":
        return refusal
    files = _without_cgroups(stage)
    return stage.perform(
        hostname, lambda: {**stand_ins.for_node(stage.settings, False), **files}, lambda: attempt(False)
    )


def _without_cgroups(stage: Stage) -> Dict[str, str]:
    # Before 24.05 the plugin cannot be disabled, but that for version 1 does nothing until something uses it.
    plugin = "disabled" if traits(release_of(must(["slurmd", "-V"]))).can_disable_cgroups else "cgroup/v1"
    path = stage.settings.beside("cgroup.conf")
    settings = Settings(path, stage.request.files)
    return settings.edited({"CgroupPlugin": plugin}, {}) if settings.exists else {path: f"CgroupPlugin={plugin}\n"}
