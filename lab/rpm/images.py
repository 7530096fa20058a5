"""Build the image of the lab's RPM hosts. It holds the Slurm and PMIx tarballs too, in /srv/sources."""

import hashlib
import shutil
from pathlib import Path

from ..images import ensure_image
from ..shell import WORK, long_step, succeeds

_RECIPES = Path(__file__).with_name("image")
_NVML = "cuda-nvml-dev=12.9"


def ensure_rpm_image() -> str:
    base = ensure_image("trixie")
    recipes = b"".join(path.read_bytes() for path in sorted(_RECIPES.iterdir()))
    tag = "hpcops-lab/el9:" + hashlib.sha256(base.encode() + recipes).hexdigest()[:10]
    if not succeeds("docker", "image", "inspect", tag):
        context = WORK / "el9-context"
        shutil.rmtree(context, ignore_errors=True)
        shutil.copytree(_RECIPES, context)
        shutil.copytree(_nvml_files(), context / "nvml")
        build = ["docker", "build", "--force-rm", "--build-arg", f"BASE={base}", "--tag", tag, str(context)]
        long_step(f"Building {tag}", build, WORK / "el9.log")
    return tag


def _nvml_files() -> Path:
    """NVIDIA's header and link stub. Debian packages the header alone."""
    prefix = WORK / "nvml"
    if not (prefix / "targets").is_dir():
        if not shutil.which("micromamba"):
            raise SystemExit("The RPM tests take NVML from conda-forge. Install micromamba first.")
        create = ["micromamba", "create", "--yes", "--no-deps", "--prefix", str(prefix), "--channel", "conda-forge"]
        long_step("Fetching NVML's development files", [*create, _NVML], WORK / "nvml.log")
    return prefix / "targets"
