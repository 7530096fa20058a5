"""The account that slurmctld runs as."""

import contextlib
import grp
import pwd
from typing import Any, Callable, Dict, List, Optional

from ._commands import HostError, must
from ._layout import read_text


def describe(name: str) -> Optional[Dict[str, Any]]:
    try:
        account = pwd.getpwnam(name)
    except KeyError:
        return None
    local = any(line.startswith(name + ":") for line in (read_text("/etc/passwd") or "").splitlines())
    return {"uid": account.pw_uid, "gid": account.pw_gid, "local": local}


def unknown(users: List[str], groups: List[str]) -> Dict[str, List[str]]:
    return {
        "user": [name for name in users if not name.isdigit() and not _name_of(pwd.getpwnam, name)],
        "group": [name for name in groups if not name.isdigit() and not _name_of(grp.getgrnam, name)],
    }


def create(account: Dict[str, Any]) -> None:
    name, uid, gid = account["name"], account["uid"], account["gid"]
    holder = _name_of(pwd.getpwuid, uid)
    if holder:
        raise HostError(f"UID {uid}, meant for {name}, belongs to {holder} here. Pick a free one with slurm_user.uid.")
    holder = _name_of(grp.getgrgid, gid)
    if holder not in (None, account["group"]):
        raise HostError(f"GID {gid}, meant for {name}, is that of {holder} here. Set slurm_user.gid or .group.")
    if not _name_of(grp.getgrnam, account["group"]):
        must(["groupadd", "--system", "--gid", str(gid), account["group"]])
    options = ["--uid", str(uid), "--gid", account["group"], "--home-dir", account["home"], "--shell", account["shell"]]
    must(["useradd", "--system", "--no-create-home", "--comment", account["comment"], *options, name])


def _name_of(find: Callable[[Any], Any], key: Any) -> Optional[str]:
    with contextlib.suppress(KeyError):
        return str(find(key)[0])
    return None
