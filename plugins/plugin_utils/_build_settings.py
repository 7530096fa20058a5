"""Turn `slurm_build` into a request for the builder."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..module_utils._build.features import FEATURES
from ..module_utils._build.request import LARGEST_FILE, Component, Container, File, GpuFiles, Request, sha256_of
from ..module_utils._versions import OLDEST_RELEASE, release_of
from . import _input
from ._build_releases import GPU_VERSIONS, UPSTREAM
from ._input import Files
from ._inventory import Source
from ._refusal import BadInput, Verdict
from ._spank_scripts import SOURCE_FOLDER
from ._variables import BUILDER_GROUP

_SOURCE_KEYS = ("version", "url", "path", "sha256")
_TUNING_KEYS = ("patches", "configure_options", "rpmbuild_options")
_KEYS = (
    *("slurm", "pmix", "nvml", "rsmi", "features", "release", "container", "packages", "repositories"),
    *("directory", "jobs", "signing_key", "signing_passphrase", *_TUNING_KEYS),
)
_FOLDER = (r"(/[A-Za-z0-9_.+-]+)+/?", "an absolute path of letters, digits and . + - _")


@dataclass
class BuildSettings:
    request: Request
    # Files on the control node, by checksum.
    local_files: dict[str, str]
    signing_key: str | None = field(repr=False)
    signing_passphrase: str | None = field(repr=False)

    @property
    def url_queries(self) -> list[str]:
        """A download's query may hold a token."""
        urls = [file.url for file in self.request.files()]
        urls += [url for files in self.request.gpu_files.values() for url in (files.repository, files.gpg_key)]
        return [url[url.index("?") :] for url in urls if url and "?" in url]


class _Record:
    """A mapping of the user's, which knows where it is."""

    def __init__(self, value: Any, where: str, known: Sequence[str], required: Sequence[str] = ()) -> None:
        self.where = where
        self.values = _input.record(value, where, known, required)

    def part(self, key: str, known: Sequence[str]) -> "_Record":
        """A lone value stands for the first key."""
        value = self.values.get(key)
        return _Record({known[0]: value} if isinstance(value, str | float) else value, f"{self.where}.{key}", known)

    def text(self, key: str, pattern: str, expected: str) -> str | None:
        if isinstance(self.values.get(key), float):
            raise BadInput(f"{self.where}.{key} is the number {self.values[key]}, which loses a final 0; quote it.")
        return _input.text(self.values[key], f"{self.where}.{key}", pattern, expected) if key in self.values else None

    def url(self, key: str) -> str | None:
        """The message does not show a wrong one, which may hold a password or a token."""
        try:
            return self.text(key, r"(https?|file)://[^\s@/]*/\S*", "a URL")
        except BadInput:
            raise BadInput(f"{self.where}.{key} must be an https, http or file URL with no password in it.") from None

    def items(self, key: str) -> list[tuple[Any, str]]:
        return _input.sequence(self.values.get(key), f"{self.where}.{key}")

    def texts(self, key: str, pattern: str, expected: str) -> list[str]:
        return [_input.text(item, where, pattern, expected) for item, where in self.items(key)]

    def options(self, key: str) -> list[str]:
        """Command-line words. Each item is split as a shell would split it, but nothing is expanded."""
        words = []
        for item, where in self.items(key):
            try:
                words += shlex.split(_input.text(item, where))
            except ValueError:
                raise BadInput(f"{where} is {_input.shown(item)}; close the quote.") from None
        return words


def read_builders(source: Source, files: Files, verdict: Verdict) -> dict[str, str | None]:
    """Check each builder's settings, and return the folder that they name."""
    folders = {}
    for host in source.groups.get(BUILDER_GROUP, []):
        try:
            value = source.value(host, "slurm_build") if "slurm_build" in source.written(host) else None
            folders[host] = read_build(value, files).request.directory
        except BadInput as error:
            verdict.errors.append(f"{host}: {error}")
    return folders


def read_build(value: Any, files: Files) -> BuildSettings:
    top = _Record(value, "slurm_build", _KEYS)
    switches = _input.record(top.values.get("features"), "slurm_build.features", list(FEATURES))
    features = [
        name
        for name, feature in FEATURES.items()
        if _input.boolean(switches.get(name, feature.default), f"slurm_build.features.{name}")
    ]
    if "lua" not in features and "spank_lua" not in switches:
        features.remove("spank_lua")
    if "rsmi" in top.values and "rsmi" not in switches:
        raise BadInput("slurm_build.rsmi has no effect until slurm_build.features.rsmi is true; set that too.")
    local: dict[str, str] = {}
    pmix = top.part("pmix", (*_SOURCE_KEYS, *_TUNING_KEYS))
    gpu_files = {name: _gpu_files(top, name) for name in GPU_VERSIONS}
    jobs = top.text("jobs", r"[1-9][0-9]{0,3}", "the number of compilers to run at once")
    directory = top.text("directory", *_FOLDER)
    repositories = top.texts("repositories", r"\w[\w.:*-]*", "a repository's id, as `dnf repolist --all` shows it")
    request = Request(
        slurm=_component("slurm", top.part("slurm", _SOURCE_KEYS), top, files, local),
        pmix=_component("pmix", pmix, pmix, files, local) if "pmix" in features else None,
        spank_lua=[_local_file(path, local) for path in sorted(SOURCE_FOLDER.iterdir()) if "spank_lua" in features],
        features=features,
        gpu_files={name: found for name, found in gpu_files.items() if name in features},
        release=top.text("release", r"[0-9][A-Za-z0-9._+]{0,39}", "a digit, then only letters, digits and . + _"),
        container=_container(top.values.get("container")),
        packages=top.texts("packages", r"[\w/][\w.+()/:-]*", "one package's name"),
        repositories=repositories if "repositories" in top.values else None,
        directory=directory and os.path.normpath(directory),
        jobs=int(jobs) if jobs else None,
    )
    return BuildSettings(request, local, *_signing(top.values, files))


def _component(name: str, source: _Record, tuning: _Record, files: Files, local: dict[str, str]) -> Component:
    def local_file(value: Any, where: str) -> File:
        return _local_file(files.find(value, where, LARGEST_FILE), local)

    default = UPSTREAM[name].default
    version = source.text("version", r"[0-9]+\.[0-9]+\.[0-9]+", f'a whole version, such as "{default}"')
    if name == "slurm" and version and not OLDEST_RELEASE <= release_of(version) <= version:
        raise BadInput(f"{source.where}.version is {version!r}; make it {OLDEST_RELEASE}.0 or later.")
    url = source.url("url")
    given = source.text("sha256", r"(?i)(sha256:)?[0-9a-f]{64}", "the 64 digits that `sha256sum` prints")
    sha256 = given and given[-64:].lower()
    if "path" not in source.values:
        version = version if url else version or default
        tarball = _download(name, source.where, version, url, sha256)
    elif url:
        raise BadInput(f"{source.where} has both url and path; remove one.")
    else:
        tarball = local_file(source.values["path"], f"{source.where}.path")
        if sha256 not in (None, tarball.sha256):
            raise BadInput(
                f"{source.where}.sha256 is {sha256}, but the checksum of {tarball.name} is {tarball.sha256}; "
                "compare them with the publisher's."
            )
    patches = [local_file(*item) for item in tuning.items("patches")]
    return Component(
        source.where, version, tarball, patches, tuning.options("configure_options"), tuning.options("rpmbuild_options")
    )


def _local_file(path: Path, local: dict[str, str]) -> File:
    file = File(path.name, sha256_of(str(path)))
    local[file.sha256] = str(path)
    return file


def _download(name: str, where: str, version: str | None, url: str | None, sha256: str | None) -> File:
    upstream = UPSTREAM[name]
    if sha256:
        url = url or upstream.release_url.format(version=version)
    elif version and not url and version in upstream.checksums:
        url, sha256 = (
            upstream.known_url.format(version=version, dashed=version.replace(".", "-")),
            upstream.checksums[version],
        )
    else:
        tarball = _without_query(url) if url else upstream.release_url.format(version=version)
        raise BadInput(
            f"{where} lacks 'sha256'; add the checksum of {tarball}. "
            f"These versions need neither a checksum nor a url: {', '.join(upstream.checksums)}."
        )
    return File(_without_query(url), sha256, url)


def _without_query(url: str) -> str:
    """For messages and the manifest, as a query may hold a token."""
    return url.partition("?")[0]


def _gpu_files(top: _Record, name: str) -> GpuFiles:
    key, default = GPU_VERSIONS[name]
    fields = top.part(name, (key, "repository", "gpg_key", "path"))
    pattern = r"[0-9]+\.[0-9]+" + (r"(\.[0-9]+)?" if name == "rsmi" else "")
    path = fields.text("path", *_FOLDER)
    if path and len(fields.values) > 1:
        raise BadInput(f"{fields.where}.path names files that are there already; remove it, or the other keys.")
    return GpuFiles(
        fields.text(key, pattern, f'a version such as "{default}"') or default,
        fields.url("repository"),
        fields.url("gpg_key"),
        path and os.path.normpath(path),
    )


def _container(value: Any) -> Container | None:
    if value in (None, {}):
        return None
    fields = _Record(value, "slurm_build.container", ("engine", "image", "options"), ("engine", "image"))
    engine = fields.text("engine", "(?i)docker|podman|apptainer", "docker, podman or apptainer")
    image = fields.text("image", r"[\w/]\S*", "a base image, such as rockylinux/rockylinux:9")
    return Container(str(engine).lower(), str(image), fields.options("options"))


def _signing(values: dict[str, Any], files: Files) -> tuple[str | None, str | None]:
    """No message here shows a value, which may be the secret."""
    path, passphrase = values.get("signing_key"), values.get("signing_passphrase")
    if passphrase is not None and (path is None or not isinstance(passphrase, str) or re.search("[\r\n]", passphrase)):
        raise BadInput("slurm_build.signing_passphrase must be one quoted line, given with signing_key.")
    if path is None:
        return None, None
    if not isinstance(path, str) or "-----BEGIN" in path:
        raise BadInput("slurm_build.signing_key must be the path of a file that holds the key, vaulted or not.")
    key = files.binary(path, "slurm_build.signing_key").decode("utf-8-sig", "replace")
    if "BEGIN PGP PRIVATE KEY BLOCK" not in key:
        raise BadInput(f"slurm_build.signing_key: {path} is no secret key; use gpg --armor --export-secret-keys.")
    return key, passphrase
