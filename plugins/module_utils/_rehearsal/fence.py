"""Run a function as the first process of new namespaces, which vanish with everything in them when it ends."""

import os
import pickle
import socket
import threading
from typing import Callable, NoReturn, TypeVar, cast

from .._commands import HostError
from . import kernel

T = TypeVar("T")


def fenced(work: Callable[[], T], timeout: float) -> T:
    """Return what `work` returns in the fence, or raise what it raises."""
    outside, inside = socket.socketpair()
    child = os.fork()
    if child == 0:
        outside.close()
        _enter(work, inside)
    inside.close()
    outside.settimeout(timeout)
    try:
        with outside, outside.makefile("rb") as stream:
            answer = pickle.load(stream)
    except socket.timeout:
        # No wait for the child: it may be stuck on a file server that does not answer.
        raise HostError(f"the rehearsal did not finish in {timeout:g} s; look for a hung mount") from None
    except EOFError:
        answer = HostError("the rehearsal was killed, perhaps for lack of memory")
    os.waitpid(child, 0)
    if isinstance(answer, Exception):
        raise answer
    return cast(T, answer)


def _enter(work: Callable[[], object], channel: socket.socket) -> NoReturn:
    try:
        try:
            kernel.unshare()
        except OSError as error:
            raise HostError(f"root may not make namespaces on this host ({error.strerror})") from None
        if os.fork() == 0:
            threading.Thread(target=_exit_when_closed, args=(channel,), daemon=True).start()
            channel.sendall(pickle.dumps(work()))
        else:
            channel.close()
            os.wait()
    except Exception as error:
        channel.sendall(pickle.dumps(error))
    finally:
        os._exit(0)


def _exit_when_closed(channel: socket.socket) -> None:
    """The caller has gone or given up. When the first process exits, the kernel kills the others."""
    try:
        channel.recv(1)
    finally:
        os._exit(1)
