"""Prove that slurmrestd serves, and only those who have a token."""

import contextlib
import socket
import time
from typing import Optional

from . import _systemd
from ._commands import HostError

_ANSWER_SECONDS = 60
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def await_answer(listen: str) -> None:
    deadline = time.monotonic() + _ANSWER_SECONDS
    while True:
        time.sleep(0.2)
        status = _status(listen)
        if not _systemd.is_active("slurmrestd"):
            raise HostError("slurmrestd died:")
        if status == "200":
            raise HostError(f"{listen} answers a request that has no token; is another program on that port?")
        if status:
            return
        if time.monotonic() > deadline:
            raise HostError(f"slurmrestd runs, but does not answer on {listen}:")


def _status(listen: str) -> Optional[str]:
    host, __, port = listen.rpartition(":")
    host = host.strip("[]")
    with contextlib.suppress(OSError), socket.create_connection((_ANY_ADDRESS.get(host, host), int(port)), 5) as peer:
        peer.sendall(b"GET /openapi/v3 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        return peer.recv(12).decode("latin-1").partition(" ")[2]
    return None
