"""One platform's dnf repository, and its manifest of builds."""

import glob
import json
import os
import shutil
from typing import Any, Dict, List, Optional, Sequence

from .._commands import HostError
from .._dnf import BUILT_KEY
from .logs import Shell
from .request import sha256_of
from .signing import Signer

FORMAT = 1
MANIFEST = "manifest.json"
Build = Dict[str, Any]


def write_json(path: str, value: object) -> None:
    with open(path + "~", "w", encoding="utf-8") as sink:
        json.dump(value, sink, indent=2, sort_keys=True)
    os.rename(path + "~", path)


class Repository:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.manifest: Dict[str, Any] = {"format": FORMAT, "current": None, "builds": [], "keys": {}}
        path = self.path(MANIFEST)
        if os.path.exists(path):
            try:
                with open(path, encoding="utf-8") as stream:
                    self.manifest = json.load(stream)
            except ValueError as error:
                raise HostError(f"{path} is damaged ({error}). Restore it from a copy.") from error
            if self.manifest.get("format") != FORMAT:
                raise HostError(f"{path} was written by a newer hpcops.slurm. Upgrade the collection.")

    @classmethod
    def all_in(cls, directory: str) -> List["Repository"]:
        manifests = glob.glob(os.path.join(directory, "repository", "*", "*", MANIFEST))
        return [cls(os.path.dirname(path)) for path in sorted(manifests)]

    @property
    def builds(self) -> List[Build]:
        return list(self.manifest["builds"])

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    def find(self, field: str, value: object) -> Optional[Build]:
        return next((build for build in self.builds if build[field] == value), None)

    def verified(self, packages: Dict[str, str]) -> List[str]:
        """The paths of these RPMs (file name -> checksum), which must be as they were published."""
        for name, sha256 in packages.items():
            path = self.path("Packages", name)
            if not os.path.exists(path) or sha256_of(path) != sha256:
                state = "has been altered since it was signed" if os.path.exists(path) else "is missing"
                raise HostError(
                    f"{path} {state}: {MANIFEST} gives its SHA-256 as {sha256}. "
                    "Restore it from a copy, or set a new slurm_build.release to build afresh."
                )
        return [self.path("Packages", name) for name in packages]

    def check_beside(self, work: str) -> None:
        """Publishing is by renames, which cannot cross file systems."""
        nearest = self.folder
        while not os.path.exists(nearest):
            nearest = os.path.dirname(nearest)
        if os.stat(nearest).st_dev != os.stat(work).st_dev:
            raise HostError(
                f"{nearest} is on another file system than {work}. Put the whole of slurm_build.directory on one."
            )

    def make_current(self, build: Build) -> None:
        self.manifest["current"] = build["slurm"]
        write_json(self.path(MANIFEST), self.manifest)

    def publish(self, build: Build, rpms: Sequence[str], stage: str, shell: Shell, signer: Signer) -> None:
        """Everything that can fail is done in `stage`, which is on the same file system. Only renames follow."""
        staged = os.path.join(stage, "Packages")
        os.makedirs(staged)
        published = {name for earlier in self.builds for name in earlier["packages"]}
        published = {name for name in published if os.path.exists(self.path("Packages", name))}
        for name in published:
            os.link(self.path("Packages", name), os.path.join(staged, name))
        names = [os.path.basename(rpm) for rpm in rpms]
        new = [
            shutil.copyfile(rpm, os.path.join(staged, name)) for rpm, name in zip(rpms, names) if name not in published
        ]
        signer.sign_rpms(new)
        shell.step("Could not index the repository:", ["createrepo_c", "--no-database", stage])
        signer.sign_file(os.path.join(stage, "repodata", "repomd.xml"))

        build["packages"] = {name: sha256_of(os.path.join(staged, name)) for name in names}
        build["signed_by"] = signer.fingerprint
        self.manifest["builds"].append(build)
        # Earlier keys stay, since the builds that they signed do.
        self.manifest["keys"][signer.fingerprint] = signer.public_key
        with open(os.path.join(stage, BUILT_KEY), "w", encoding="utf-8") as sink:
            sink.write("".join(self.manifest["keys"].values()))

        index = sorted(os.listdir(os.path.join(stage, "repodata")), key=lambda name: name.startswith("repomd.xml"))
        moves = [*(os.path.relpath(rpm, stage) for rpm in new), BUILT_KEY, *("repodata/" + name for name in index)]
        for name in moves:
            os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
            os.rename(os.path.join(stage, name), self.path(name))
        self.make_current(build)
        for name in set(os.listdir(self.path("repodata"))) - set(index):
            os.remove(self.path("repodata", name))
