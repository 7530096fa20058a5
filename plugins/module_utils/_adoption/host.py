"""All that adopt needs of one host, read in one call."""

import contextlib
import glob
import os
import re
import socket
from typing import Any, Dict, List, Optional, Set

from .. import _platforms, _systemd
from .._client import name_of
from .._commands import run
from .._hostlist import HostlistError, expand
from .._layout import CONFIG_FOLDER, SERVED_FOLDER, SLURM_CONF, read_text
from .._packages import MANAGERS
from .._slurm import Controller
from .configs import Configs
from .files import read_files
from .live import read_live, resolve

_SERVED = SERVED_FOLDER + "/slurm.conf"
_PLACES = (SLURM_CONF, _SERVED, "/etc/slurm-llnl/slurm.conf", "/usr/local/etc/slurm.conf", "/opt/slurm/etc/slurm.conf")
_DAEMONS = ["slurmctld", "slurmd", "slurmdbd", "slurmrestd", "sackd"]
_HOST_KEYS = re.compile(
    "(?i)slurmctldhost|control(machine|addr)|backup(controller|addr)|accountingstorage(backup)?host|node(host)?name|nodeaddr"
)


def read_host(slurm_conf: Optional[str]) -> Dict[str, Any]:
    family, __ = _platforms.detect()
    packages = MANAGERS[family].installed(_platforms.all_packages(family))
    flavour, processes, units = _platforms.installed_flavour(family, packages), _processes(), _systemd.states(_DAEMONS)
    path = next((path for path in (slurm_conf, *_PLACES) if path and os.path.isfile(path)), None)
    reading: Dict[str, Any] = {
        "hostname": socket.gethostname().split(".")[0],
        "addresses": run(["hostname", "--all-ip-addresses"]).stdout.split(),
        "package": packages[flavour.base] if flavour else None,
        "running": sorted(processes),
        "unmanaged": [name for name in sorted(processes) if not units[name]["active"]],
        "path": path,
        "served": path == _SERVED,
    }
    # A host with only slurmdbd needs no slurm.conf.
    reading.update(read_config(path or SLURM_CONF))
    if path and "slurmctld" in processes and Controller(path).answers():
        reading["live"] = read_live(path)
    lines = reading["lines"].get("slurm.conf", [])
    named = [line[0][1] for line in lines if line[0][0].lower() in ("slurmctldhost", "controlmachine")]
    if lines and ("slurmctld" in processes or reading["hostname"] in map(name_of, named)):
        reading["resolved"] = resolve(host_names(lines))
    reading["rotations"] = _rotations(reading["lines"])
    return reading


def read_config(slurm_conf: str) -> Dict[str, Any]:
    configs = Configs(slurm_conf)
    own_folder = CONFIG_FOLDER if slurm_conf == _SERVED else os.path.dirname(slurm_conf)
    found = {"lines": configs.lines, "errors": configs.errors, "digests": configs.digests}
    return dict(found, **read_files(slurm_conf, configs, own_folder))


def _processes() -> Set[str]:
    """Only those that the system started, and not a user's program of the same name."""
    found = set()
    for path in glob.glob("/proc/[0-9]*/stat"):
        with contextlib.suppress(OSError):
            match = re.match(r"\d+ \((\w+)\) [^Z] 1 ", read_text(path) or "")
            if match and match.group(1) in _DAEMONS:
                found.add(match.group(1))
    return found


def host_names(lines: List[List[List[str]]]) -> List[str]:
    """A node is reached by the last of its NodeName, NodeHostname and NodeAddr. Cloud nodes have no address yet."""
    names: List[str] = []
    for line in lines:
        keys = {key.lower(): value for key, value in line if _HOST_KEYS.fullmatch(key)}
        if re.search("(?i)state=(cloud|future)", " ".join("=".join(pair) for pair in line)):
            continue
        value = keys.get("nodeaddr") or keys.get("nodehostname") or next(iter(keys.values()), "")
        with contextlib.suppress(HostlistError):
            names += expand(value.rstrip(")").rpartition("(")[2])
    return [name for name in names if name.upper() != "DEFAULT"]


def _rotations(lines: Dict[str, List[List[List[str]]]]) -> List[str]:
    """Other files than site.yml's own that rotate Slurm's logs."""
    logs = [line[0][1] for kind in lines.values() for line in kind if line[0][0].lower().endswith("logfile")]
    folders = {os.path.dirname(log) + "/*" for log in logs if "slurm" in os.path.dirname(log)}
    return [
        path
        for path in sorted(glob.glob("/etc/logrotate.d/*"))
        if os.path.isfile(path)
        and os.path.basename(path) not in _DAEMONS
        and any(log in (read_text(path) or "") for log in (*logs, *folders) if log)
    ]
