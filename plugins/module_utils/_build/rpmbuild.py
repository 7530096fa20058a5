"""Unpack, patch and compile one component as the build user, and prove the result."""

import glob
import os
import shlex
import shutil
import tempfile
from typing import Dict, List, Optional, Sequence

from .._commands import HostError
from . import features, specs
from .environments import Account
from .logs import Shell
from .request import Component, File
from .sources import Sources

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_PMIX_MAJORS = range(2, 10)


class Tree:
    """rpmbuild's top folder for one component."""

    name = ""

    def __init__(self, component: Component, work: str, shell: Shell, account: Account, jobs: int) -> None:
        self.component = component
        self.top = os.path.join(work, self.name.lower())
        self.account = account
        self.jobs = jobs
        # A builder's own environment, such as a loaded MPI module, must not leak into the RPMs.
        clean = ["nice", "env", "-i", f"PATH={_PATH}", "LC_ALL=C", f"HOME={self.top}", f"TMPDIR={self.top}/tmp"]
        self.shell = Shell([*shell.prefix, *clean], shell.log)
        self.source = os.path.join(self.top, "SOURCES", specs.SOURCE)
        self.spec = os.path.join(work, f"{self.name.lower()}.spec")
        self.version = ""

    def unpack(self, sources: Sources) -> None:
        for folder in (self.top, self.top + "/tmp", self.top + "/SOURCES", self.source):
            os.mkdir(folder)
            os.chown(folder, self.account.uid, self.account.gid)
        tarball = self.component.tarball
        extract = ["tar", "--extract", "--strip-components=1", "--directory", self.source]
        self.shell.step(f"Could not unpack {tarball.name}:", [*extract, "--file", self._copy(sources, tarball)])
        self.version = self._read_version()
        if self.component.version not in (None, self.version):
            raise HostError(
                f"{self.component.variable}.version is {self.component.version}, "
                f"but {tarball.name} holds {self.name} {self.version}. Correct it or leave it out."
            )
        for patch in self.component.patches:
            apply = [
                "patch",
                "--strip=1",
                "--batch",
                "--forward",
                "--no-backup-if-mismatch",
                "--directory",
                self.source,
            ]
            self.shell.step(
                f"The patch {patch.name} does not apply to {self.name} {self.version} with `patch -p1`:",
                [*apply, "--input", self._copy(sources, patch)],
            )
        pack = ["tar", "--create", "--file", self.source + ".tar", "--directory", os.path.dirname(self.source)]
        self.shell.step(f"Could not pack {self.name}'s patched source:", [*pack, specs.SOURCE])

    def _read_version(self) -> str:
        raise NotImplementedError

    def _copy(self, sources: Sources, file: File) -> str:
        return shutil.copyfile(sources.path(file), os.path.join(self.top, file.sha256))

    def _read(self, name: str) -> str:
        try:
            with open(os.path.join(self.source, name), encoding="utf-8", errors="replace") as stream:
                return stream.read()
        except FileNotFoundError:
            raise HostError(f"{self.component.tarball.name} is not {self.name}'s source: it has no {name}.") from None

    def _write_spec(self, text: str) -> None:
        with open(self.spec, "w", encoding="utf-8") as stream:
            stream.write(text)

    def _rpmbuild(self, macros: Dict[str, str], options: Sequence[str] = ()) -> List[str]:
        return ["rpmbuild", *self._defines(macros), *options, *self.component.rpmbuild_options, self.spec]

    def _defines(self, macros: Dict[str, str]) -> List[str]:
        macros = dict(macros, _topdir=self.top, _tmppath=self.top + "/tmp", _smp_mflags=f"-j{self.jobs}")
        return [word for name, body in macros.items() for word in ("--define", f"{name} {body}")]

    def _configure_line(self, options: Sequence[str]) -> str:
        words = [*options, *self.component.configure_options]
        return " ".join(shlex.quote(word) for word in words).replace("%", "%%")

    def rpms(self) -> List[str]:
        return sorted(glob.glob(os.path.join(self.top, "RPMS", "*", "*.rpm")))

    def _listing(self) -> str:
        return self.shell.read("Could not read the RPMs:", ["rpm", "-qp", "--list", "--requires", *self.rpms()])


class PmixTree(Tree):
    name = "PMIx"

    def _read_version(self) -> str:
        return specs.pmix_version(self._read("VERSION"))

    def compile(self, release: str) -> List[str]:
        self._write_spec(specs.for_pmix(self._read("contrib/pmix.spec"), self.version, release))
        macros = {
            "build_all_in_one_rpm": "0",
            "configure_options": self._configure_line(["--disable-per-user-config-files", "--without-munge"]),
            "mflags": f"-j{self.jobs}",
            # The spec lists *.la files, which rpm 4.17 and later would delete.
            "__brp_remove_la_files": "%{nil}",
        }
        self.shell.step(f"PMIx {self.version} did not build:", [*self._rpmbuild(macros), "-bb"])
        listing = self._listing()
        if "/libpmix.so\n" not in listing:
            raise HostError("The PMIx RPMs lack libpmix.so. Check slurm_build.pmix's options.")
        if "libmunge.so" in listing:
            raise HostError("PMIx was built with munge, which breaks it under Slurm. Check slurm_build.pmix's options.")
        return self.rpms()


class SlurmTree(Tree):
    name = "Slurm"

    def _read_version(self) -> str:
        return specs.slurm_version(self._read("slurm.spec"))

    def configure(self, release: str, wanted: Sequence[str], roots: Dict[str, str], pmix: Optional[str]) -> None:
        """Settle the spec and the options, and see that rpmbuild has all that it will ask for."""
        self.wanted = wanted
        self._write_spec(specs.for_slurm(self._read("slurm.spec"), release, pmix, "mysql" in wanted))
        places = dict(roots, pmix=self.top + "/pmix/usr") if pmix else roots
        options = [*features.configure_options(wanted), *(f"--with-{name}={root}" for name, root in places.items())]
        macros = {specs.CONFIGURE_MACRO: self._configure_line(options)}
        self.command = self._rpmbuild(macros, features.rpmbuild_options(wanted))
        failure = "rpmbuild refuses slurm.spec. Further build dependencies go in slurm_build.packages."
        self.shell.step(failure, [*self.command, "-bp"])

    def compile(self, pmix_rpms: Sequence[str]) -> None:
        """PMIx is unpacked beside the build and never installed, since the builder may be running jobs."""
        for rpm in pmix_rpms:
            self._unpack_rpm(shutil.copy(rpm, self.top), "pmix")
        # These hold only a run path to that folder. The plugin finds PMIx with dlopen.
        no_run_path = "MAKEFLAGS=" + " ".join(f"PMIX_V{major}_LDFLAGS=" for major in _PMIX_MAJORS)
        self.shell.step(f"Slurm {self.version} did not build:", [no_run_path, *self.command, "-bb"])
        missing = features.missing_from(self._listing(), self.wanted)
        if missing:
            raise HostError(
                "\n  ".join([f"Slurm {self.version} built, but configure left out:", *missing])
                + "\nSee config.log in the build tree, or switch the feature off in slurm_build.features."
            )
        if pmix_rpms:
            self._refuse_run_path()

    def compile_plugin(self, files: Sequence[File], sources: Sources, release: str) -> None:
        """Build a spec among `files` against the Slurm that has just been built."""
        folder = tempfile.mkdtemp(dir=self.top)
        os.chmod(folder, 0o755)
        paths = [shutil.copyfile(sources.path(file), os.path.join(folder, file.name)) for file in files]
        (spec,) = [path for path in paths if path.endswith(".spec")]
        macros = {
            "_sourcedir": folder,
            "slurm_version": self.version,
            "slurm_release": release,
            "slurm_include": self._unpack_rpm(self._rpm("slurm-devel"), "devel") + "/usr/include",
            "debug_package": "%{nil}",
        }
        failure = f"{os.path.basename(spec)} did not build. It can be switched off in slurm_build.features."
        self.shell.step(failure, ["rpmbuild", *self._defines(macros), "-bb", spec])

    def _rpm(self, name: str) -> str:
        return next(rpm for rpm in self.rpms() if os.path.basename(rpm).startswith(f"{name}-{self.version}-"))

    def _unpack_rpm(self, rpm: str, folder: str) -> str:
        target = os.path.join(self.top, folder)
        unpack = 'mkdir -p "$1" && cd "$1" && rpm2cpio "$0" | cpio -idu --quiet && find . -name "*.la" -delete'
        self.shell.step(f"Could not unpack {os.path.basename(rpm)}:", ["sh", "-c", unpack, rpm, target])
        return target

    def _refuse_run_path(self) -> None:
        plugins = glob.glob(self._unpack_rpm(self._rpm("slurm"), "main") + "/**/mpi_pmix.so", recursive=True)
        dynamic = self.shell.read("Could not inspect the PMIx plugin:", ["readelf", "--dynamic", plugins[0]])
        if self.top in dynamic:
            raise HostError(f"Slurm's PMIx plugin would look for libraries in {self.top} on every node.")
