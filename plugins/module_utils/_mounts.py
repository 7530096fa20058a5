"""Tell a host's own files from those that it mounts from a server."""

from ._commands import run


def is_local(path: str) -> bool:
    return run(["df", "--local", "--", path]).rc == 0
