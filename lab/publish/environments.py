"""Other versions of Python and of ansible-core, kept in the lab's folder."""

import fcntl
import hashlib
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from ..shell import WORK, output, tool

OLDEST_CORE, NEWEST_CORE = "2.16.20", "2.22.1"
# With 51, ansible-core prints a deprecation warning on every run.
_QUIET_CRYPTOGRAPHY = "cryptography<51"
_FOLDER = WORK / "environments"


def python(version: str) -> Path:
    """Its folder, which also works where a container mounts it."""
    return _from_conda_forge(f"python={version}")


def shellcheck() -> Path:
    return _from_conda_forge("shellcheck") / "bin"


def oldest_core() -> Path:
    return _programs(sys.executable, f"ansible-core=={OLDEST_CORE}", _QUIET_CRYPTOGRAPHY)


def newest_core() -> Path:
    return _programs(str(python("3.13") / "bin" / "python"), f"ansible-core=={NEWEST_CORE}", _QUIET_CRYPTOGRAPHY)


def importer() -> Path:
    """It wants an older ansible-lint than ours."""
    return _programs(sys.executable, "galaxy-importer==0.4.44", "ansible-core==2.19.15", _QUIET_CRYPTOGRAPHY)


def _from_conda_forge(package: str) -> Path:
    def make(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise SystemExit(f"These tests take {package} from conda-forge. Install micromamba first.")
        output("micromamba", "create", "--yes", "--prefix", str(folder), "--channel", "conda-forge", package)

    return _once(package.replace("=", ""), make)


def _programs(interpreter: str, *requirements: str) -> Path:
    """The bin folder of an environment with these packages alone."""

    def make(folder: Path) -> None:
        output(interpreter, "-m", "venv", "--without-pip", str(folder))
        output(tool("pip"), "--python", str(folder / "bin" / "python"), "install", "--no-compile", *requirements)

    return _once(hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:10], make) / "bin"


def _once(name: str, make: Callable[[Path], None]) -> Path:
    folder = _FOLDER / name
    _FOLDER.mkdir(parents=True, exist_ok=True)
    with (_FOLDER / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "whole").exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            (folder / "whole").touch()
    return folder
