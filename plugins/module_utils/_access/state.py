"""What a host's sshd needs for the request, and what stands in the way."""

import contextlib
import grp
import os
import pwd
from typing import Any, Dict, Iterator, List, Optional

from .. import _accounts, _files
from .._commands import HostError, run
from .._layout import read_text
from .gate import remembered_accounts, with_gate, without_gate
from .sshd import ERRORS, SSHD, current

_FOLDERS = ("/etc/pam.d", "/usr/lib/pam.d")


def wanted(request: Optional[Dict[str, Any]], accounts: Optional[List[str]] = None) -> str:
    """The file as it should be. `accounts` are those that Ansible logs in with; by default, that of this call."""
    text = current()
    if not request:
        return without_gate(text)
    if not text:
        raise HostError(f"{SSHD} is missing; install OpenSSH's server.")
    if os.path.islink(SSHD):
        raise HostError(f"{SSHD} is a link to a file that other services or authselect may own; make it a copy.")
    used = _own_accounts(request) if accounts is None else accounts
    return with_gate(without_gate(text), request, sorted({*remembered_accounts(text), *used}), _read_included)


def check_host(request: Dict[str, Any]) -> List[str]:
    """Raise if the gate would not work here, and return what only weakens it."""
    for kind, names in _accounts.unknown(request["admin_users"], request["admin_groups"]).items():
        if names:
            raise HostError(f"slurm_ssh_adopt.admin_{kind}s names {', '.join(names)}, but there is no such {kind}.")
    result = run(["sshd", "-T"])
    if result.rc != 0:
        return [f"sshd's settings were not checked, since `sshd -T` says: {result.output[-200:]}"]
    settings = {key: value for key, __, value in (line.partition(" ") for line in result.stdout.splitlines())}
    if settings.get("usepam") != "yes":
        raise HostError("sshd has `UsePAM no`. Set `UsePAM yes` yourself, since that changes who can log in.")
    if settings.get("pamservicename", "sshd") != "sshd":
        raise HostError(f"sshd has `PAMServiceName {settings['pamservicename']}`; make it sshd.")
    methods = settings.get("authenticationmethods", "any")
    if settings.get("kbdinteractiveauthentication") == "yes" and (methods == "any" or "keyboard" in methods):
        return [
            "a keyboard-interactive login needs a job, but is not adopted into it and outlives it; "
            "set `KbdInteractiveAuthentication no` for sshd."
        ]
    return []


def _read_included(name: str) -> str:
    for folder in _FOLDERS:
        content = _files.read(os.path.join(folder, name))
        if content is not None:
            return content.decode(errors=ERRORS)
    raise HostError(f"sshd's PAM stack includes {name}, which is missing; mend that.")


def _own_accounts(request: Dict[str, Any]) -> List[str]:
    """The account that logged in to start this call, however it became root, unless it is an administrator."""
    uids = [uid for uid in _ancestors_uids() if uid != 0]
    with contextlib.suppress(KeyError, IndexError):
        account = pwd.getpwuid(uids[-1])
        groups = {grp.getgrnam(name).gr_gid for name in request["admin_groups"]}
        is_admin = not groups.isdisjoint(os.getgrouplist(account.pw_name, account.pw_gid))
        return [] if is_admin or account.pw_name in request["admin_users"] else [account.pw_name]
    return []


def _ancestors_uids() -> Iterator[int]:
    pid = os.getpid()
    while pid > 1:
        status = dict(line.split(":", 1) for line in (read_text(f"/proc/{pid}/status") or "").splitlines())
        if not status:
            return
        yield int(status["Uid"].split()[0])
        pid = int(status["PPid"])
