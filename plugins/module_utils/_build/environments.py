"""Where a build runs: on the builder itself, or in a container that has the work folder at the same path."""

import os
import platform
import pwd
import re
import shutil
from typing import Callable, List, NamedTuple, Optional

from .._commands import HostError, must
from .._platforms import detect
from .logs import Shell
from .request import Container, key_of

_ACCOUNT = "slurm-build"
Installer = Callable[[Shell], None]


class Account(NamedTuple):
    name: str
    uid: int
    gid: int


def own_account() -> Account:
    return Account("", os.geteuid(), os.getegid())


def build_account() -> Account:
    """Who compiles: never root."""
    if os.geteuid() != 0:
        return own_account()
    try:
        entry = pwd.getpwnam(_ACCOUNT)
    except KeyError:
        must(["useradd", "--system", "--user-group", "--no-create-home", "--shell", "/sbin/nologin", _ACCOUNT])
        entry = pwd.getpwnam(_ACCOUNT)
    return Account(_ACCOUNT, entry.pw_uid, entry.pw_gid)


def target_of(container: Optional[Container]) -> str:
    """What the RPMs are built for, as far as that is known without starting anything."""
    if container:
        return f"{container.image} {platform.machine()} {key_of(container.options)}"
    family, system = detect()
    if family != "el":
        raise HostError(
            f"The builder runs {system}, so it can build RPMs only in a container. "
            "Set slurm_build.container, for example to {engine: docker, image: 'rockylinux/rockylinux:9'}."
        )
    return f"{system} {platform.machine()}"


class Environment:
    """The builder itself."""

    def __init__(self, work: str, log: str) -> None:
        self.work = work
        self.log = log
        self.host = Shell([], log)

    def prepare(self, recipe: object, install: Installer) -> None:
        """Have `install` run as root, unless its result for this recipe has been kept."""
        install(self.host)

    def shell(self, account: Account) -> Shell:
        return Shell(self._prefix(account), self.log)

    def _prefix(self, account: Account) -> List[str]:
        return ["runuser", "--user", account.name, "--"] if account.name else []


class _Contained(Environment):
    def __init__(self, work: str, log: str, container: Container) -> None:
        super().__init__(work, log)
        self.container = container
        self.engine = [container.engine]
        self.image = ""
        failure = f"slurm_build.container.engine is {container.engine}, which does not work on the builder:"
        self.host.read(failure, [container.engine, "--version"])

    def _unusable(self) -> str:
        return f"{self.container.engine} could not start slurm_build.container.image, {self.container.image}:"


class _Docker(_Contained):
    """Podman too."""

    def prepare(self, recipe: object, install: Installer) -> None:
        account = build_account()
        self.image = "localhost/slurm-build:" + key_of([self.container, account, recipe])
        # A build that was killed leaves its container running.
        self._remove_container()
        if self.host.ask([*self.engine, "image", "inspect", self.image]).rc == 0:
            return
        try:
            start = [*self._run(), "--detach", "--user", "0", "--entrypoint", "sleep", self.container.image, "infinity"]
            self.host.step(self._unusable(), start)
            root = Shell([*self.engine, "exec", "--interactive", self._name()], self.log)
            install(root)
            # rpmbuild refuses sources whose owner has no name.
            add_names = (
                'getent passwd "$1" || echo "$0:x:$1:$2::/:/sbin/nologin" >>/etc/passwd; '
                'getent group "$2" || echo "$0:x:$2:" >>/etc/group'
            )
            root.step("Could not add the build user:", ["sh", "-c", add_names, _ACCOUNT, *map(str, account[1:])])
            self.host.step("Could not keep the build image:", [*self.engine, "commit", self._name(), self.image])
        finally:
            self._remove_container()

    def _prefix(self, account: Account) -> List[str]:
        rootless = ["--userns=keep-id"] if self.container.engine == "podman" and os.geteuid() != 0 else []
        user = ["--user", f"{account.uid}:{account.gid}", *rootless]
        mount = ["--volume", f"{self.work}:{self.work}", "--security-opt", "label=disable"]
        return [*self._run(), "--rm", "--interactive", *user, *mount, "--entrypoint", "env", self.image]

    def _name(self) -> str:
        return "slurm-build-" + key_of(self.work)

    def _run(self) -> List[str]:
        return [*self.engine, "run", "--name", self._name(), *self.container.options]

    def _remove_container(self) -> None:
        self.host.ask([*self.engine, "kill", self._name()])
        self.host.ask([*self.engine, "rm", "--force", self._name()])


class _Apptainer(_Contained):
    def prepare(self, recipe: object, install: Installer) -> None:
        images = os.path.join(os.path.dirname(self.work), "images")
        self.image = os.path.join(images, key_of([self.container, recipe]))
        if os.path.isdir(self.image):
            return
        partial = os.path.join(images, "partial")
        shutil.rmtree(partial, ignore_errors=True)
        os.makedirs(images, exist_ok=True)
        base = self.container.image
        source = base if re.match(r"/|[a-z-]+://|docker-(daemon|archive):", base) else "docker://" + base
        self.host.step(self._unusable(), [*self.engine, "build", "--fix-perms", "--sandbox", partial, source])
        as_root = ["--fakeroot"] if os.geteuid() != 0 else []
        root = Shell([*self._exec(), "--writable", *as_root, partial], self.log)
        install(root)
        os.makedirs(partial + self.work, exist_ok=True)
        os.chmod(partial, 0o755)
        os.rename(partial, self.image)

    def _prefix(self, account: Account) -> List[str]:
        return [*super()._prefix(account), *self._exec(), "--bind", self.work, self.image]

    def _exec(self) -> List[str]:
        alone = ["--cleanenv", "--no-mount", "home,cwd,bind-paths", "--pwd", "/"]
        return [*self.engine, "exec", *alone, *self.container.options]


def environment_for(container: Optional[Container], work: str, log: str) -> Environment:
    if not container:
        return Environment(work, log)
    return (_Apptainer if container.engine == "apptainer" else _Docker)(work, log, container)
