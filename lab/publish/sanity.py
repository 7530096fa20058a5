"""Run `ansible-test sanity` on an installed copy of the collection."""

import os
import shutil
import sys
from pathlib import Path

from ..shell import CHECKOUT, WORK, tool
from .collection import User
from .environments import shellcheck

# ansible-test puts pip into each check's environment with a script from its own server, unless its cache has one.
# With this one there, the checks need nothing but a package index.
_CACHED_SCRIPT = ".ansible/test/cache/get_pip_24_2.py"
_GET_PIP = """\
import subprocess, sys
pins = [word for word in sys.argv[1:] if "==" in word]
subprocess.check_call([{pip!r}, "--python", sys.executable, "install", *pins])
"""


def sanity(collection: Path, *arguments: str) -> tuple[int, str]:
    """The checks' environments are kept in a home folder of the lab's own."""
    user = User(WORK / "sanity-home", Path(sys.executable).parent, {"PATH": f"{shellcheck()}:{os.environ['PATH']}"})
    files = {_CACHED_SCRIPT: _GET_PIP.format(pip=tool("pip")), ".config/pip/pip.conf": "[install]\ncompile = false\n"}
    for name, text in files.items():
        (user.home / name).parent.mkdir(parents=True, exist_ok=True)
        (user.home / name).write_text(text)
    shutil.copytree(CHECKOUT / "tests" / "sanity", collection / "tests" / "sanity", dirs_exist_ok=True)
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return user.run("ansible-test", "sanity", "--python", version, "--color", "no", *arguments, folder=collection)
