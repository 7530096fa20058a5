"""Offer collectd to hosts that have no network, as a repository of its own, with Prometheus unpacked beside it."""

import hashlib
import shlex
import shutil
from pathlib import Path

from ..images import ensure_image
from ..shell import WORK, long_step, output

MOUNT = "/srv/collectd"
PROGRAMS = MOUNT + "/unpacked/usr/bin"
SOURCE = f"deb [trusted=yes] file:{MOUNT} ./"
_PYTHON = {"trixie": "3.13", "bookworm": "3.11"}
_PROMETHEUS = {"trixie": "prometheus promtool", "bookworm": "prometheus"}


def ensure_repository(suite: str) -> Path:
    """Download all that a bare host of this Debian release lacks, and return the folder to mount."""
    image = ensure_image(suite)
    names = ["collectd-core", "libpython" + _PYTHON[suite], "libmicrohttpd12", "libprotobuf-c1"]
    folder = WORK / f"collectd-{suite}-{hashlib.sha256(repr((image, names, _PROMETHEUS)).encode()).hexdigest()[:10]}"
    if not (folder / "Packages").exists():
        state = folder / "apt"
        for partial in (folder / "partial", state / "lists" / "partial"):
            partial.mkdir(parents=True, exist_ok=True)
        for name, path in (("sources.list", "/etc/apt/sources.online"), ("status", "/var/lib/dpkg/status")):
            (state / name).write_text(output("docker", "run", "--rm", image, "cat", path) + "\n")
        settings = {
            "Dir::Etc::SourceList": state / "sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State": state,
            "Dir::State::status": state / "status",
            "Dir::Cache": state,
            "Dir::Cache::archives": folder,
            "Debug::NoLocking": "true",
        }
        apt = shlex.join(["apt-get", "--yes", *(f"--option={key}={value}" for key, value in settings.items())])
        script = (
            f"{apt} update; {apt} install --download-only --no-install-recommends {' '.join(names)}; "
            f"cd {shlex.quote(str(folder))}; {apt} download {_PROMETHEUS[suite]}; "
            'for deb in prom*.deb; do dpkg-deb --extract "$deb" unpacked; rm "$deb"; done; '
            "apt-ftparchive packages . >index; mv index Packages"
        )
        long_step(
            f"Downloading collectd and Prometheus for {suite}", ["sh", "-ec", script], WORK / f"collectd-{suite}.log"
        )
        shutil.rmtree(state)
    return folder
