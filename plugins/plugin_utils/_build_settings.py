"""Turn `slurm_build` into a request for the builder."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ..module_utils._build.features import FEATURES
from ..module_utils._build.request import Component, Container, File, GpuFiles, Request, sha256_of
from ..module_utils._versions import OLDEST_RELEASE, release_of
from ._build_fields import Fields
from ._build_releases import GPU_VERSIONS, UPSTREAM

_SOURCE_KEYS = ("version", "url", "path", "sha256")
_TUNING_KEYS = ("patches", "configure_options", "rpmbuild_options")
_KEYS = (
    *("slurm", "pmix", "nvml", "rsmi", "features", "release", "container", "packages", "repositories"),
    *("directory", "jobs", "signing_key", "signing_passphrase", *_TUNING_KEYS),
)
_URL = (r"(https?|file)://[^\s@/]*/\S*", "give an https, http or file URL with no password in it")
_FOLDER = (r"(/[\w.+-]+)+/?", "give an absolute path of letters, digits and . + - _")
_FILE = (r".+", "give the path of a file on the control node")


class SettingsError(Exception):
    pass


@dataclass
class Settings:
    request: Request
    # Files on the control node, by checksum.
    local_files: dict[str, str]
    signing_key: str | None
    signing_passphrase: str | None = field(repr=False)


def read_settings(value: Any, folders: list[str]) -> Settings:
    """`folders` are where relative paths are looked for."""
    problems: list[str] = []
    top = Fields("slurm_build", value, _KEYS, problems)
    local_files: dict[str, str] = {}

    def local(variable: str, name: str) -> File:
        path = _find(variable, name, folders, problems)
        file = File(os.path.basename(name), sha256_of(path) if path else "")
        local_files[file.sha256] = path
        return file

    switches = top.part("features", FEATURES)
    features = [name for name, feature in FEATURES.items() if switches.flag(name, feature.default)]
    pmix = top.part("pmix", (*_SOURCE_KEYS, *_TUNING_KEYS), "version")
    gpu_files = {name: _gpu_files(top, name) for name in GPU_VERSIONS}
    if "rsmi" in top.values and "rsmi" not in switches.values:
        top.refuse("rsmi", "it has no effect until slurm_build.features.rsmi is true")
    jobs = top.text("jobs", r"[1-9]\d{0,3}", "give the number of compilers to run at once")
    directory = top.text("directory", *_FOLDER)
    repositories = top.texts("repositories", r"\w[\w.:*-]*", "give a repository's id, as `dnf repolist --all` shows it")
    request = Request(
        slurm=_component("slurm", top.part("slurm", _SOURCE_KEYS, "version"), top, local),
        pmix=_component("pmix", pmix, pmix, local) if "pmix" in features else None,
        features=features,
        gpu_files={name: files for name, files in gpu_files.items() if name in features},
        release=top.text("release", r"\d[\w.+]{0,39}", "start with a digit and use only letters, digits and . + _"),
        container=_container(top),
        packages=top.texts("packages", r"[\w/][\w.+()/:-]*", "give one package's name"),
        repositories=repositories if "repositories" in top.values else None,
        directory=directory and os.path.normpath(directory),
        jobs=int(jobs) if jobs else None,
    )
    key, passphrase = _signing(top, folders)
    if problems:
        raise SettingsError("\n  ".join(["Nothing was built:", *problems]))
    return Settings(request, local_files, key, passphrase)


def _component(name: str, source: Fields, tuning: Fields, local: Callable[[str, str], File]) -> Component:
    upstream = UPSTREAM[name]
    version = source.text("version", r"\d+\.\d+\.\d+", f"give a whole version such as {upstream.default}")
    if name == "slurm" and version and not OLDEST_RELEASE <= release_of(version) <= version:
        source.refuse("version", f"give a version from {OLDEST_RELEASE}.0 on, such as {upstream.default}")
    url, path = source.text("url", *_URL), source.text("path", *_FILE)
    given = source.text("sha256", r"(?i)(sha256:)?[0-9a-f]{64}", "give the 64 digits that `sha256sum` prints")
    sha256 = given[-64:].lower() if given else ""
    if url and path:
        source.refuse("path", "give url or path, not both")
    if path:
        tarball = local(f"{source.path}.path", path)
        if sha256 and tarball.sha256 not in ("", sha256):
            source.refuse("sha256", f"the checksum of {path} is {tarball.sha256}, so it was not used")
    else:
        if not {"url", "path", "version"} & set(source.values):
            version = upstream.default
        if "sha256" not in source.values and "url" in source.values:
            source.refuse("sha256", "a download is used only with its checksum")
        elif "sha256" not in source.values and version and version not in upstream.checksums:
            known = ", ".join(upstream.checksums)
            official = upstream.release_url.format(version=version)
            source.refuse("sha256", f"give the checksum of {official}, or choose a version whose is known: {known}")
        template = upstream.release_url if sha256 else upstream.known_url
        url = url or template.format(version=version, dashed=str(version).replace(".", "-"))
        # A query may hold a token, and the name goes into the manifest.
        tarball = File(
            urlsplit(url)._replace(query="").geturl(), sha256 or upstream.checksums.get(version or "", ""), url
        )
    patches = [local(f"{tuning.path}.patches", patch) for patch in tuning.texts("patches", *_FILE)]
    return Component(
        source.path, version, tarball, patches, tuning.options("configure_options"), tuning.options("rpmbuild_options")
    )


def _gpu_files(top: Fields, name: str) -> GpuFiles:
    key, default = GPU_VERSIONS[name]
    fields = top.part(name, (key, "repository", "gpg_key", "path"), key)
    pattern = r"\d+\.\d+" if name == "nvml" else r"\d+\.\d+(\.\d+)?"
    path = fields.text("path", *_FOLDER)
    if path and len(fields.values) > 1:
        fields.refuse(
            "path", f"files that are there already need no {key}, repository or gpg_key; give one or the other"
        )
    return GpuFiles(
        fields.text(key, pattern, f'give a version such as "{default}"') or default,
        fields.text("repository", *_URL),
        fields.text("gpg_key", *_URL),
        path and os.path.normpath(path),
    )


def _container(top: Fields) -> Container | None:
    fields = top.part("container", ("engine", "image", "options"))
    if not fields.values:
        return None
    mends = {
        "engine": "write docker, podman or apptainer",
        "image": "name a base image, such as rockylinux/rockylinux:9",
    }
    for key in sorted(mends.keys() - fields.values.keys()):
        fields.refuse(key, mends[key])
    engine = fields.text("engine", "(?i)docker|podman|apptainer", mends["engine"]) or ""
    return Container(engine.lower(), fields.text("image", r"[\w/]\S*", mends["image"]) or "", fields.options("options"))


def _signing(top: Fields, folders: list[str]) -> tuple[str | None, str | None]:
    """No problem here shows its value, which may be the secret."""
    key, passphrase = top.values.get("signing_key"), top.values.get("signing_passphrase")
    if passphrase is not None and (key is None or not isinstance(passphrase, str) or re.search("[\r\n]", passphrase)):
        top.problems.append("slurm_build.signing_passphrase must be one quoted line, given with signing_key.")
    if key is None:
        return None, None
    if not isinstance(key, str) or "-----BEGIN" in key:
        top.problems.append("slurm_build.signing_key must be the path of a file that holds the key, vaulted or not.")
        return None, None
    return _find("slurm_build.signing_key", key, folders, top.problems), passphrase


def _find(variable: str, name: str, folders: list[str], problems: list[str]) -> str:
    places = list(dict.fromkeys(os.path.join(folder, os.path.expanduser(name)) for folder in folders))
    found = next(filter(os.path.isfile, places), "")
    if not found:
        problems.append(
            f"{variable} names {name!r}, which is not a file on the control node. Tried {', '.join(places)}."
        )
    return found
