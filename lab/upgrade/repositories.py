"""Two repositories to upgrade to: a site's rebuild of the image's Slurm, and the next Debian release's Slurm."""

import hashlib
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..images import ensure_image
from ..shell import WORK, output

MOUNT = "/srv/upgrade"
REBUILD, NEXT = "rebuild", "next"
NEXT_RELEASE = "26.05"
SUFFIX = "+site1"
_SUITE, _NEXT_SUITE = "trixie", "forky"
_NAMES = [
    *("slurmctld", "slurmd", "slurmdbd", "slurmrestd", "sackd", "slurm-client", "libslurm-dev"),
    *("slurm-wlm-basic-plugins", "slurm-wlm-jwt-plugin", "slurm-wlm-mysql-plugin"),
]


class Unavailable(Exception):
    """Debian's testing suite changes, and a machine's apt may refuse it."""


def folder() -> Path:
    """What hosts mount. Each repository in it has its key beside its packages, as key.asc."""
    made_of = repr((ensure_image(_SUITE, installed=True), _NAMES))
    path = WORK / f"upgrade-{hashlib.sha256(made_of.encode()).hexdigest()[:10]}"
    path.mkdir(exist_ok=True)
    return path


def ensure_rebuild() -> None:
    target = folder() / REBUILD
    if (target / "InRelease").exists():
        return
    _make_empty(target)
    patterns = " ".join(f"/srv/packages/{name}_*.deb" for name in _NAMES)
    volume = f"--volume={target}:/out"
    output("docker", "run", "--rm", volume, ensure_image(_SUITE), "sh", "-ec", f"cp {patterns} /out")
    for deb in list(target.iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch) / "tree"
            output("dpkg-deb", "--raw-extract", str(deb), str(tree))
            version, control = output("dpkg-deb", "--field", str(deb), "Version"), tree / "DEBIAN" / "control"
            # The shared library is not rebuilt, and keeps its version.
            own = rf"(^Version: |\b(?:{'|'.join(_NAMES)}) \(= ){re.escape(version)}"
            control.write_text(re.sub(own, rf"\g<0>{SUFFIX}", control.read_text(), flags=re.MULTILINE))
            output("dpkg-deb", "--root-owner-group", "-Zgzip", "-z1", "--build", str(tree), str(target))
        deb.unlink()
    _publish(target)


def ensure_next() -> None:
    """Download with this machine's apt, as it is set up, all that an installed host lacks for the next Slurm."""
    target = folder() / NEXT
    if (target / "InRelease").exists():
        return
    _make_empty(target)
    image, state = ensure_image(_SUITE, installed=True), target / "apt"
    for partial in (target / "partial", state / "lists" / "partial"):
        partial.mkdir(parents=True)
    source = output("docker", "run", "--rm", image, "head", "--lines=1", "/etc/apt/sources.online")
    (state / "sources.list").write_text(source.replace(f" {_SUITE} ", f" {_NEXT_SUITE} ") + "\n")
    (state / "status").write_text(output("docker", "run", "--rm", image, "cat", "/var/lib/dpkg/status") + "\n")
    apt = _private_apt(state, target)
    script = f"{apt} update; {apt} install --download-only --no-install-recommends {' '.join(_NAMES)}"
    done = subprocess.run(["sh", "-ec", script], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    found = [deb.name for deb in target.glob("slurmctld_*.deb")]
    if done.returncode != 0 or not any(f"_{NEXT_RELEASE}." in name for name in found):
        why = done.stderr.strip() if done.returncode != 0 else f"it has {', '.join(found) or 'nothing newer'}"
        raise Unavailable(f"Slurm {NEXT_RELEASE} cannot be had from Debian {_NEXT_SUITE}: {why}")
    shutil.rmtree(state)
    _publish(target)


def _private_apt(state: Path, archives: Path) -> str:
    places = {"Etc::SourceList": state / "sources.list", "Etc::SourceParts": "-", "State::status": state / "status"}
    places |= {"State": state, "Cache": state, "Cache::archives": archives}
    options = [f"--option=Dir::{name}={place}" for name, place in places.items()]
    return shlex.join(["apt-get", "--yes", "--option=Debug::NoLocking=true", *options])


def _make_empty(target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()


def _publish(target: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        gpg = shlex.join(["gpg", "--homedir", home, "--batch", "--passphrase", ""])
        script = (
            f"cd {shlex.quote(str(target))}; apt-ftparchive packages . >Packages; "
            f"{gpg} --quick-generate-key Site ed25519 sign never; {gpg} --armor --export >key.asc; "
            f"apt-ftparchive release . | {gpg} --clearsign >{home}/signed; "
            f"gpgconf --homedir {home} --kill all; mv {home}/signed InRelease"
        )
        output("sh", "-ec", script)
