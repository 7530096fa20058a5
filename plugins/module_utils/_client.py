"""Reach one chosen controller, whatever state the others and the host's slurm.conf are in."""

import os
import socket
import tempfile
from functools import lru_cache
from typing import IO, Callable, Dict, List, Sequence

from ._commands import run
from ._grammar import Line, render, scan
from ._layout import read_text

ADDRESS_KEYS = ("SlurmctldHost", "SlurmctldAddr", "ControlMachine", "ControlAddr", "BackupController", "BackupAddr")
_CLIENT_KEYS = (
    "ClusterName",
    "SlurmctldPort",
    "SlurmUser",
    "AuthType",
    "AuthInfo",
    "PluginDir",
    "CommunicationParameters",
)
IN_CHARGE, STANDING_BY, DOWN = "in charge", "standing by", "down"
_PING_SECONDS = 2
_BUSY_SECONDS = 30

# The values that a key is given, in order.
Values = Callable[[str], List[str]]


def values_in(text: str) -> Values:
    """Read one file, less its includes and any line that Slurm could not read."""
    found: Dict[str, List[str]] = {}
    for line in scan(text):
        for key, value in line.pairs if isinstance(line, Line) else ():
            found.setdefault(key.lower(), []).append(value)
    return lambda key: found.get(key.lower(), [])


def values_at(path: str) -> Values:
    return _remembered_values(read_text(path) or "")


# One call reads slurm.conf and our copy of it several times, and they may have a line for each node.
_remembered_values = lru_cache(maxsize=2)(values_in)


def client_config(values: Values, *, hosts: Sequence[str] = (), timeout: int) -> str:
    """No more of the config than a command needs to reach the controllers, or only `hosts`."""
    pairs = [("SlurmctldHost", host) for host in hosts] or [(key, one) for key in ADDRESS_KEYS for one in values(key)]
    pairs += [(key, values(key)[-1]) for key in _CLIENT_KEYS if any(values(key)[-1:])]
    return "".join(render([pair]) + "\n" for pair in [*pairs, ("MessageTimeout", str(timeout))])


class UnnamedFile:
    """A config for commands that cannot be left behind."""

    def __init__(self, text: str) -> None:
        self._file: IO[bytes] = tempfile.TemporaryFile(dir="/run")  # noqa: SIM115
        self._file.write(os.fsencode(text))
        self._file.flush()
        self.path = f"/proc/{os.getpid()}/fd/{self._file.fileno()}"


class Controllers:
    """The SlurmctldHost lines of a config. Asked together, a dead one would hold up every command."""

    def __init__(self, config: str) -> None:
        self.values = values_at(config)
        self.hosts = self.values("SlurmctldHost")
        self.own = next((host for host in self.hosts if name_of(host) == name_of(socket.gethostname())), None)

    def only(self, host: str, timeout: int) -> UnnamedFile:
        return UnnamedFile(client_config(self.values, hosts=[host], timeout=timeout))

    def state(self, host: str) -> str:
        quick, patient = self.only(host, _PING_SECONDS), self.only(host, _BUSY_SECONDS)
        if " is UP" not in run(["scontrol", "ping"], env={"SLURM_CONF": quick.path}).stdout:
            return DOWN
        # One that stands by answers a ping, and nothing else.
        answer = run(["scontrol", "show", "licenses"], env={"SLURM_CONF": patient.path})
        return IN_CHARGE if answer.rc == 0 else STANDING_BY


def name_of(controller: str) -> str:
    """The short hostname in "name(address)"."""
    return controller.partition("(")[0].partition(".")[0]


def address_of(controller: str) -> str:
    return controller.partition("(")[2].rstrip(")") or controller
