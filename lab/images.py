"""Build the images that lab hosts start from."""

import fcntl
import hashlib
import os
import re
import shlex
from pathlib import Path

from .shell import AS_ROOT, WORK, long_step, output, succeeds

# Debian releases that are bootstrapped here, with no container registry. Any other name is pulled.
SUITES = ("trixie", "bookworm")
DEFAULT_BASE = SUITES[0]
_RECIPES = Path(__file__).with_name("image")


def chosen_base() -> str:
    return os.environ.get("LAB_IMAGE") or DEFAULT_BASE


def ensure_image(base: str = DEFAULT_BASE, installed: bool = False) -> str:
    """Return the tag of a bare host's image, or of one with Slurm installed but not set up."""
    recipe = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_RECIPES.iterdir()))).hexdigest()[:10]
    name = re.sub(r"[^a-z0-9]+", "-", base.lower())
    bare = f"hpcops-lab/{name}:{recipe}"
    WORK.mkdir(exist_ok=True)
    with (WORK / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _exists(bare):
            if base in SUITES:
                _bootstrap(base, bare)
            else:
                _derive(base, "prepare.sh", bare)
        if installed and not _exists(f"{bare}-installed"):
            _derive(bare, "install-slurm.sh", f"{bare}-installed")
    return f"{bare}-installed" if installed else bare


def has_own_packages(base: str) -> bool:
    """Whether hosts of this base can install Slurm with no network."""
    return base in SUITES


def _exists(tag: str) -> bool:
    return succeeds("docker", "image", "inspect", tag)


def _log(tag: str) -> Path:
    return WORK / (re.sub(r"[/:]", "-", tag) + ".log")


def _bootstrap(suite: str, tag: str) -> None:
    mmdebstrap = [
        *AS_ROOT,
        "mmdebstrap",
        "--variant=minbase",
        "--dpkgopt=force-unsafe-io",
        "--dpkgopt=path-exclude=/usr/share/doc/*",
        "--dpkgopt=path-exclude=/usr/share/locale/*",
        f"--customize-hook=copy-in {shlex.quote(str(_RECIPES))} /tmp",
        '--customize-hook=chroot "$1" sh /tmp/image/prepare.sh',
        '--customize-hook=chroot "$1" sh /tmp/image/stock-packages.sh',
        '--customize-hook=apt-ftparchive packages "$1/srv/packages" | sed "s|$1/srv/packages|.|" >"$1/srv/Packages"',
        '--customize-hook=mv "$1/srv/Packages" "$1/srv/packages/"',
        suite,
        "-",
    ]
    pipeline = f"{shlex.join(mmdebstrap)} | docker import - {tag}.unchecked"
    long_step(f"Building the {suite} image", ["bash", "-o", "pipefail", "-c", pipeline], _log(tag))
    # Only a whole image gets the tag that later runs trust.
    output("docker", "tag", f"{tag}.unchecked", tag)
    output("docker", "rmi", f"{tag}.unchecked")


def _derive(base: str, script: str, tag: str) -> None:
    container = "hpcops-lab-build-" + hashlib.sha256(tag.encode()).hexdigest()[:10]
    succeeds("docker", "rm", "--force", container)
    run = ["docker", "run", "--name", container, "--volume", f"{_RECIPES}:/tmp/image:ro", base]
    long_step(f"Building {tag}", [*run, "sh", f"/tmp/image/{script}"], _log(tag))
    output("docker", "commit", container, tag)
    output("docker", "rm", container)
