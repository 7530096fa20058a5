"""All that the plan needs to know of one host, read in one call.

Every host compiles what it imports on every run, so what only some need is imported where it is used.
"""

import glob
import os
import socket
import time
from types import ModuleType
from typing import Any, Dict, List, Optional

from . import _accounts, _files, _hardware, _munge, _platforms, _spank_state, _systemd
from ._access.survey import describe as describe_access
from ._collectd_state import in_effect
from ._commands import run
from ._gpus.survey import survey_gpus
from ._layout import SECRETS, SERVED_FOLDER, SLURM_CONF, SLURMDBD_CONF
from ._manifest import Manifest

_SERVICES = ["munge", "slurmctld", "slurmd", "slurmdbd", "mariadb", "slurmrestd", "sackd", "firewalld"]


def survey(questions: Dict[str, Any], has_systemd: bool = True) -> Dict[str, Any]:
    family, platform = _platforms.detect()
    manager = _manager(family)
    packages = manager.installed(_platforms.all_packages(family) + questions["packages"])
    flavour = _platforms.installed_flavour(family, packages)
    manifest = Manifest()
    folders = [
        folder
        for pattern in questions["plugin_folders"] or ([flavour.plugin_folders] if flavour else [])
        for folder in glob.glob(pattern)
    ]
    found: Dict[str, Any] = {
        "hostname": socket.gethostname().split(".")[0],
        "addresses": _addresses(),
        "family": family,
        "platform": platform,
        "arch": os.uname().machine,
        "packages": packages,
        "pinned": manager.is_pinned(),
        "version": packages[flavour.base] if flavour else None,
        "plugins": sorted(name[:-3] for folder in folders for name in os.listdir(folder) if name.endswith(".so")),
        "account": _accounts.describe(questions["account"]),
        "lacking": dict(
            _accounts.unknown(questions["users"], questions["groups"]),
            program=[pattern for pattern in questions["programs"] if not _runnable(pattern)],
            library=[path for path in questions["libraries"] if not os.path.isfile(path)],
        ),
        "manifest": {"files": manifest.files, "services": manifest.services, "pending": manifest.pending},
        "repository": manifest.repository.get("digest"),
        "change": manifest.undo.get("change"),
        "files": {path: _file(path) for path in {SLURM_CONF, SLURMDBD_CONF, *SECRETS.values(), *manifest.files}},
        "served": _files.digest_of(SERVED_FOLDER + "/slurm.conf"),
        "places": {path: _files.describe(path) for path in manifest.places},
        "services": _services(manifest) if has_systemd else dict.fromkeys(_SERVICES, _systemd.STOPPED),
        "metrics": in_effect(),
        "access": describe_access(questions.get("access") if questions["compute"] else None),
        "munge_problem": _munge.insecure_folder(),
    }
    if found["services"]["firewalld"]["active"] and questions.get("peers"):
        from ._firewalld import survey_firewall

        found["firewall"] = survey_firewall(questions["peers"])
    if questions.get("spank_lua"):
        found["spank_lua"] = _spank_state.describe(folders)
    if questions["compute"]:
        found["gpus"] = survey_gpus(found["plugins"], found["version"]) if questions.get("gpus") else None
        found.update(hardware=_hardware.discover(), cgroups=_hardware.cgroups())
    return dict(found, time=time.time())


def _services(manifest: Manifest) -> Dict[str, Dict[str, Any]]:
    likely = [name for name in _SERVICES if name in manifest.services] or _SERVICES
    return _systemd.states(likely, [name for name in _SERVICES if name not in likely])


def _manager(family: str) -> ModuleType:
    if family == "el":
        from . import _dnf

        return _dnf
    from . import _apt

    return _apt


def _file(path: str) -> Optional[Dict[str, Any]]:
    found = _files.describe(path)
    return found and dict(found, digest=_files.digest_of(path))


def _runnable(pattern: str) -> bool:
    paths = glob.glob(pattern)
    # Slurm takes a pattern that matches nothing, but not a missing program.
    return all(os.access(path, os.X_OK) for path in paths) and (bool(paths) or glob.has_magic(pattern))


def _addresses() -> List[str]:
    return [address for address in run(["hostname", "--all-ip-addresses"]).stdout.split() if ":" not in address]
