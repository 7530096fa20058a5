"""Keep two modules from changing one host at once."""

import contextlib
import fcntl
import os
from typing import Iterator

from ._layout import HOME


@contextlib.contextmanager
def exclusive() -> Iterator[None]:
    """Wait for any module that a killed run left working here."""
    os.makedirs(HOME, mode=0o700, exist_ok=True)
    folder = os.open(HOME, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
