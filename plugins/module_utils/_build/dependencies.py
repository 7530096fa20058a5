"""Install what a build needs on Enterprise Linux 8 and 9."""

import os
import re
from typing import Dict, List, NamedTuple, Sequence

from .. import _el_repositories as el
from .._commands import HostError
from .features import packages_for
from .logs import Shell
from .request import GpuFiles, Request

RELEASES = ("8", "9")
# RPMs that the result needs and only EPEL has. The repository carries them, so that nodes need no EPEL.
CARRIED = "/var/cache/slurm-build"
_DNF = ["dnf", "--assumeyes", "--setopt=install_weak_deps=False"]


class Platform(NamedTuple):
    release: str
    arch: str

    @property
    def folder(self) -> str:
        return f"el{self.release}/{self.arch}"


class GpuKit(NamedTuple):
    package: str
    repository: str
    gpg_key: str
    root: str
    # Each file that configure looks for, in one of these places under the root.
    files: Sequence[Sequence[str]]


def platform_of(shell: Shell) -> Platform:
    result = shell.ask(["rpm", "--eval", "%{?rhel} %{_arch}"])
    words = result.stdout.split()
    if len(words) != 2 or words[0] not in RELEASES:
        raise HostError(
            f"RPMs are built on Enterprise Linux {' or '.join(RELEASES)}, but asked for its release and architecture "
            f"rpm says: {result.output}\nSet slurm_build.container.image to one such as rockylinux/rockylinux:9."
        )
    return Platform(*words)


def gpu_kit(name: str, files: GpuFiles, platform: Platform) -> GpuKit:
    if name == "nvml":
        arch = "sbsa" if platform.arch == "aarch64" else platform.arch
        vendor = f"https://developer.download.nvidia.com/compute/cuda/repos/rhel{platform.release}/{arch}"
        repository = files.repository or vendor
        return GpuKit(
            "cuda-nvml-devel-" + files.version.replace(".", "-"),
            repository,
            files.gpg_key or repository.rstrip("/") + "/D42D0685.pub",
            files.path or f"/usr/local/cuda-{files.version}/targets/{arch}-linux",
            [["include/nvml.h"], ["lib/stubs/libnvidia-ml.so", "lib64/stubs/libnvidia-ml.so"]],
        )
    return GpuKit(
        "rocm-smi-lib",
        files.repository or f"https://repo.radeon.com/rocm/el{platform.release}/{files.version}/main",
        files.gpg_key or "https://repo.radeon.com/rocm/rocm.gpg.key",
        files.path or "/opt/rocm",
        [["include/rocm_smi/rocm_smi.h"], ["lib/librocm_smi64.so", "lib64/librocm_smi64.so"]],
    )


def recipe(request: Request) -> object:
    """All that decides what `install` does."""
    return [packages_for(request.features), request.packages, request.repositories, request.gpu_files]


def install(root: Shell, request: Request) -> None:
    """Install only what is missing, and enable repositories for these commands alone: the builder may be live."""
    platform = platform_of(root)
    for name, files in request.gpu_files.items():
        if not files.path:
            _install_gpu_kit(root, name, gpu_kit(name, files, platform))
    carry = "jwt" in request.features and root.ask(["test", "-d", CARRIED]).rc != 0
    missing = _missing(root, [*packages_for(request.features), *request.packages, *["dnf-plugins-core"] * carry])
    if not missing and not carry:
        return
    enable = [f"--enablerepo={name}" for name in _repositories(root, request, platform)]
    if missing:
        failure = "Could not install the build dependencies. slurm_build.repositories names the repositories to use."
        root.step(failure, [*_DNF, *enable, "install", *missing])
    if carry:
        failure = "Could not download libjwt, which nodes will need. Add its repository to slurm_build.repositories."
        root.step(failure, [*_DNF, *enable, "download", "--arch", platform.arch, "--destdir", CARRIED + "~", "libjwt"])
        root.step(failure, ["mv", CARRIED + "~", CARRIED])


def check_gpu_files(shell: Shell, request: Request, platform: Platform) -> Dict[str, str]:
    """Return the root of each vendor's files, having seen that configure will find them."""
    roots = {}
    for name, files in request.gpu_files.items():
        kit = gpu_kit(name, files, platform)
        paths = [[os.path.join(kit.root, place) for place in places] for places in kit.files]
        found = shell.ask(["ls", "-Ld", *(path for places in paths for path in places)]).stdout.splitlines()
        absent = [places[0] for places in paths if not set(places) & set(found)]
        if absent:
            where = "in the build container" if request.container else "on the builder"
            raise HostError(
                f"{name.upper()}'s development files are missing {where}: {', '.join(absent)}.\n"
                f"Set slurm_build.{name}.path to a folder that has them, leave it out to install {kit.package}, "
                f"or set slurm_build.features.{name} to false."
            )
        roots[name] = kit.root
    return roots


def _missing(root: Shell, packages: Sequence[str]) -> List[str]:
    answer = root.ask(["rpm", "--query", "--whatprovides", *packages]).output
    return re.findall(r"^no package provides (.+)$", answer, re.MULTILINE)


def _install_gpu_kit(root: Shell, name: str, kit: GpuKit) -> None:
    if _missing(root, [kit.package]):
        settings = [f"--setopt=slurm-build-{name}.{setting}" for setting in ("gpgcheck=1", f"gpgkey={kit.gpg_key}")]
        root.step(
            f"Could not install {name.upper()}'s development files, {kit.package}. Choose another version, a mirror "
            f"or a folder in slurm_build.{name}, or set slurm_build.features.{name} to false.",
            [*_DNF, f"--repofrompath=slurm-build-{name},{kit.repository}", *settings, "install", kit.package],
        )


def _repositories(root: Shell, request: Request, platform: Platform) -> List[str]:
    if request.repositories is not None:
        return request.repositories
    known = el.known(root.read("Could not list dnf's repositories:", [*_DNF, "--quiet", *el.LIST]))
    wanted = [name for name in known if el.is_for_developers(name)]
    if "jwt" not in request.features:
        return wanted
    if el.EPEL not in known:
        failure = "Could not add EPEL, which has libjwt. Name your copy of it in slurm_build.repositories."
        root.step(failure, [*_DNF, "install", el.epel_release(known, platform.release)])
    return [*wanted, el.EPEL]
