"""Everything that a daemon finds in the fence: its files, accounts, network and keys."""

import contextlib
import grp
import os
import pwd
import re
import shutil
import time
from typing import Callable, Dict, List, Mapping, NamedTuple, Sequence, TypeVar

from .._commands import HostError, must
from . import kernel, network, view
from .fence import fenced
from .process import Identity, Process
from .settings import Files, Settings
from .stand_ins import STATE, WORK

T = TypeVar("T")

_MUNGE_SOCKET = "/var/run/munge/munge.socket.2"
_STAND_IN_UID = 64030
_FENCE_GRACE_SECONDS = 5


class Request(NamedTuple):
    config: str
    files: Files
    timeout: float
    # The files of another Slurm's packages, to rehearse in place of the installed one.
    unpacked: str = ""


class Stage:
    """Made outside the fence, where directories of users still answer; used inside, through perform()."""

    def __init__(self, request: Request, user_key: str, guests: Sequence[pwd.struct_passwd] = ()) -> None:
        if os.geteuid() != 0:
            raise HostError("it needs root; set become: true")
        self.request = request
        self.settings = Settings(request.config, request.files)
        self.deadline = 0.0
        self._path = must(["printenv", "PATH"]).strip()
        self._users = {**{guest.pw_name: guest for guest in guests}, **self._look_up_users()}
        user = self._users.get(self.settings.get(user_key, "root"))
        self.uid = user.pw_uid if user else 0
        self._groups = _groups_of(list(self._users.values()))

    def perform(self, hostname: str, prepare: Callable[[], Mapping[str, str]], work: Callable[[], T]) -> T:
        """Run `work` in a new fence, on the requested files overlaid with those that `prepare` returns."""
        sockets = view.bound_sockets()
        self.deadline = time.monotonic() + self.request.timeout

        def inside() -> T:
            view.seal(sockets, os.path.dirname(self.request.config))
            if self.request.unpacked:
                layers = f"ro,lowerdir={self.request.unpacked}/usr:/usr"
                must(["mount", "--no-mtab", "--types", "overlay", "--options", layers, "overlay", "/usr"])
            self._lay_files(self.request.files)
            self._lay_files(prepare())
            self._lay_accounts()
            network.start(hostname)
            for folder in (WORK, STATE, "/run/slurm", "/run/slurmctld", "/run/slurmdbd"):
                view.make_folder(folder, self.uid)
            kernel.limit_capabilities()
            self._start_authentication()
            return work()

        return fenced(inside, self.request.timeout + _FENCE_GRACE_SECONDS)

    def start(self, argv: Sequence[str], user: Identity = 0, **environment: str) -> Process:
        program = shutil.which(argv[0], path=self._path)
        if not program:
            raise HostError(f"{argv[0]} is not installed")
        defaults = {"PATH": self._path, "LC_ALL": "C", "SLURM_CONF": self.request.config}
        return Process([program, *argv[1:]], {**defaults, **environment}, user)

    def refusal(self, daemon: Process) -> str:
        """Why the daemon stopped, provided that it would have stopped outside the fence too."""
        words = daemon.last_words()
        if self.settings.problem and not re.search("Unable to process configuration file|cannot stat file", words):
            raise HostError(f"the config cannot be prepared for it: {self.settings.problem}")
        if "Read-only file system" in words:
            raise HostError(f"{daemon.name} must write outside the rehearsal's folders to start:\n{words}")
        return words

    def _look_up_users(self) -> Dict[str, pwd.struct_passwd]:
        users = {}
        for name in ("root", self.settings.get("SlurmUser", "root"), self.settings.get("SlurmdUser", "root")):
            try:
                users[name] = pwd.getpwuid(int(name)) if name.isdecimal() else pwd.getpwnam(name)
            except KeyError:
                # On a host with no config yet, the account comes with the config.
                if not os.path.exists(self.request.config):
                    users[name] = pwd.struct_passwd((name, "x", _STAND_IN_UID, _STAND_IN_UID, "", "/", "/bin/false"))
        return users

    def _lay_files(self, files: Files) -> None:
        for path, text in files.items():
            if text is None:
                view.remove(path)
            else:
                view.put(path, text.encode("utf-8", "surrogateescape"), 0o755 if text.startswith("#!") else 0o644)

    def _lay_accounts(self) -> None:
        """The daemon's and the guests' accounts may come from LDAP. No others are needed: jobs keep their ids."""
        users = [":".join(map(str, user)) for user in self._users.values()]
        for path, rows in (("/etc/passwd", users), ("/etc/group", self._groups)):
            names = {row.partition(":")[0] for row in rows}
            others = [row for row in view.read(path).split("\n") if row.partition(":")[0] not in names]
            view.put(path, os.fsencode("\n".join([*rows, *others])))
        view.put("/etc/nsswitch.conf", b"passwd: files\ngroup: files\nhosts: dns\n")

    def _start_authentication(self) -> None:
        """Use a munged of our own, and a throw-away key for each one that is not installed yet."""
        settings = self.settings
        if "jwt" in settings.get("AuthAltTypes") and not settings.option("AuthAltParameters", "jwks"):
            self._ensure_key(settings.option("AuthAltParameters", "jwt_key") or STATE + "/jwt_hs256.key")
        kinds = settings.get("AuthType", "auth/munge"), settings.get("CredType")
        if "auth/slurm" in kinds or "cred/slurm" in kinds:
            if not os.path.exists(settings.beside("slurm.jwks")):
                self._ensure_key(settings.beside("slurm.key"))
            if not any("munge" in kind for kind in kinds):
                return
        bare_path = settings.get("AuthInfo") if settings.get("AuthInfo").startswith("/") else ""
        socket = settings.option("AuthInfo", "socket") or bare_path or _MUNGE_SOCKET
        key, private_socket = view.SCRATCH + "/munge.key", view.SCRATCH + "/munge.socket"
        view.put(key, os.urandom(128), 0o600)
        view.make_folder(os.path.dirname(_MUNGE_SOCKET))
        options = ["--foreground", "--force", "--group-update-time=-1", "--key-file", key, "--socket", private_socket]
        munged = self.start(["munged", *options])
        view.remove(socket)
        view.make_folder(os.path.dirname(socket))
        os.symlink(private_socket, socket)
        if not munged.lives_until(lambda: os.path.exists(private_socket), self.deadline):
            raise HostError(f"its own munged did not start:\n{munged.last_words()}")

    def _ensure_key(self, path: str) -> None:
        if not os.path.exists(path):
            view.put(path, os.urandom(128), 0o600, self.uid)


def _groups_of(users: List[pwd.struct_passwd]) -> List[str]:
    """Rows for /etc/group, since a file or a partition may be open to only one of a user's groups."""
    members: Dict[int, List[str]] = {}
    for user in users:
        for gid in os.getgrouplist(user.pw_name, user.pw_gid):
            members.setdefault(gid, []).append(user.pw_name)
    rows = []
    for gid, names in members.items():
        with contextlib.suppress(KeyError):
            group = grp.getgrgid(gid)
            rows.append(f"{group.gr_name}:x:{gid}:{','.join(sorted({*names, *group.gr_mem}))}")
    return rows
