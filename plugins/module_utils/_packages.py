"""Install the Slurm that the rest of the cluster runs."""

from types import ModuleType
from typing import Any, Dict, List, Optional, Tuple

from . import _apt, _dnf
from ._commands import HostError, run
from ._platforms import FLAVOURS, Flavour, all_packages, installed_flavour, slurm_packages, system_packages
from ._versions import OLDEST_RELEASE, is_within, release_of

MANAGERS: Dict[str, ModuleType] = {"debian": _apt, "el": _dnf}
# systemctl then ignores the package scripts' wish to start daemons that have no config yet.
_HOLD_BACK = {"SYSTEMD_OFFLINE": "1"}
_NO_SLURM_HINT = {"debian": "", "el": " On EL 9, enabling EPEL also provides Slurm 22.05."}


def install(family: str, wanted: Dict[str, Any]) -> List[str]:
    """Install what is missing of wanted["components"] and wanted["extra"], and return the names."""
    manager = MANAGERS[family]
    present = manager.installed(all_packages(family) + wanted["extra"])
    manager.refresh()
    flavour = installed_flavour(family, present)
    if flavour:
        version = present[flavour.base]
    else:
        flavour, version = _choose(family, wanted["version"], wanted["cluster_version"])

    packages: Dict[str, Optional[str]] = dict.fromkeys(system_packages(family, wanted["components"], version))
    packages.update(dict.fromkeys(slurm_packages(flavour, wanted["components"]), version))
    for name in wanted["extra"]:
        packages[name] = version if version in manager.available(name) else None
    missing = {name: pin for name, pin in packages.items() if name not in present}
    if missing:
        manager.install(missing, _HOLD_BACK)
        run(["systemctl", "daemon-reload"])
        if "logrotate" in missing:
            run(["systemctl", "start", "logrotate.timer"])
    return sorted(missing)


def _choose(family: str, asked: Optional[str], cluster_version: Optional[str]) -> Tuple[Flavour, str]:
    offers = [
        (flavour, version) for flavour in FLAVOURS[family] for version in MANAGERS[family].available(flavour.base)
    ]
    # A distribution drops a version once it has a fix for it; one release's daemons work together.
    choices = [cluster_version, release_of(cluster_version)] if cluster_version else [asked]
    for choice in choices:
        for flavour, version in offers:
            if release_of(version) >= OLDEST_RELEASE and (choice is None or is_within(version, choice)):
                return flavour, version
    needed = (
        f"{cluster_version}, which the controller runs" if cluster_version else asked or OLDEST_RELEASE + " or later"
    )
    offered = ", ".join(version for _, version in offers) or "none"
    raise HostError(
        f"No repository offers Slurm {needed} (on offer: {offered}). "
        "Name one that does in slurm_repository, or add a slurm_builder host." + _NO_SLURM_HINT[family]
    )
