"""What to build, as the control node asks for it, and the keys that say whether it has been built."""

import hashlib
import json
import os
from typing import Any, Dict, List, Mapping, NamedTuple, Optional

# Raise this when the same inputs would give different RPMs, so that they are built again.
RECIPE = 1
LARGEST_FILE = 1 << 30


class File(NamedTuple):
    name: str
    sha256: str
    url: Optional[str] = None  # without one, the control node uploads it


class Component(NamedTuple):
    variable: str
    version: Optional[str]
    tarball: File
    patches: List[File]
    configure_options: List[str]
    rpmbuild_options: List[str]

    def inputs(self) -> Dict[str, Any]:
        return {
            "version": self.version,
            "sha256": self.tarball.sha256,
            "patches": [patch.sha256 for patch in self.patches],
            "configure_options": self.configure_options,
            "rpmbuild_options": self.rpmbuild_options,
        }


class GpuFiles(NamedTuple):
    """A GPU vendor's development files: at `path` already, or installed from the vendor's repository."""

    version: str
    repository: Optional[str] = None
    gpg_key: Optional[str] = None
    path: Optional[str] = None


class Container(NamedTuple):
    engine: str
    image: str
    options: List[str]


class Request(NamedTuple):
    slurm: Component
    pmix: Optional[Component]
    # Not among the inputs: a newer collection is no reason to compile Slurm again.
    spank_lua: List[File]
    features: List[str]
    gpu_files: Dict[str, GpuFiles]
    release: Optional[str]
    container: Optional[Container]
    packages: List[str]
    repositories: Optional[List[str]]
    directory: Optional[str]
    jobs: Optional[int]

    def files(self) -> List[File]:
        components = [self.slurm, self.pmix] if self.pmix else [self.slurm]
        upstream = [file for component in components for file in [component.tarball, *component.patches]]
        return upstream + self.spank_lua

    def pmix_key(self, target: str) -> Optional[str]:
        return key_of([RECIPE, target, self.pmix.inputs()]) if self.pmix else None

    def inputs(self) -> Dict[str, Any]:
        return {
            "slurm": self.slurm.inputs(),
            "pmix": self.pmix.inputs() if self.pmix else None,
            "features": sorted(self.features),
            "gpu_files": {name: files.path or files.version for name, files in self.gpu_files.items()},
            "packages": sorted(self.packages),
            "release": self.release,
        }

    def key(self, target: str) -> str:
        return key_of([RECIPE, target, self.inputs()])


def key_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def sha256_of(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as stream:
        for block in iter(lambda: stream.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()


def directory_of(chosen: Optional[str]) -> str:
    return chosen or ("/var/lib/slurm-build" if os.geteuid() == 0 else os.path.expanduser("~/slurm-build"))


def encode(value: Any) -> Any:
    """A request as plain data, for a module's argument."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: encode(item) for name, item in value.items()}
    return [encode(item) for item in value] if isinstance(value, list) else value


def decode(data: Mapping[str, Any]) -> Request:
    return Request(**data)._replace(
        slurm=_decode_component(data["slurm"]),
        pmix=data["pmix"] and _decode_component(data["pmix"]),
        spank_lua=[File(**file) for file in data["spank_lua"]],
        gpu_files={name: GpuFiles(**files) for name, files in data["gpu_files"].items()},
        container=data["container"] and Container(**data["container"]),
    )


def _decode_component(data: Mapping[str, Any]) -> Component:
    return Component(**data)._replace(
        tarball=File(**data["tarball"]), patches=[File(**patch) for patch in data["patches"]]
    )
