"""Install the Slurm that the rest of the cluster runs."""

from types import ModuleType
from typing import Any, Dict, List, Optional, Tuple

from . import _apt, _dnf
from ._commands import HostError, run
from ._platforms import FLAVOURS, Flavour, all_packages, installed_flavour, slurm_packages, system_packages
from ._versions import OLDEST_RELEASE, is_within, release_of

MANAGERS: Dict[str, ModuleType] = {"debian": _apt, "el": _dnf}
# systemctl then ignores the package scripts' wish to start daemons that have no config yet.
HOLD_BACK = {"SYSTEMD_OFFLINE": "1"}


def install(family: str, wanted: Dict[str, Any]) -> List[str]:
    """Install what is missing of wanted["components"] and wanted["extra"], and return the names."""
    manager = MANAGERS[family]
    present = manager.installed(all_packages(family) + wanted["extra"])
    flavour = installed_flavour(family, present)
    is_bare = flavour is None
    if flavour and set(_names(family, flavour, present[flavour.base], wanted)) <= set(present):
        manager.pin()
        return []
    manager.refresh()
    flavour, version = (flavour, present[flavour.base]) if flavour else _choose(family, wanted)

    packages: Dict[str, Optional[str]] = dict.fromkeys(_names(family, flavour, version, wanted))
    packages.update(dict.fromkeys(slurm_packages(flavour, wanted["components"]), version))
    packages.update({name: version for name in wanted["extra"] if version in manager.available(name)})
    companions = {name: pin for name, pin in manager.companions(version).items() if name in packages}
    # A companion that is there already gives way, unless a Slurm may be using it.
    missing = {name: pin for name, pin in packages.items() if name not in present or (is_bare and name in companions)}
    missing.update({name: pin for name, pin in companions.items() if name in missing})
    manager.install(missing, HOLD_BACK)
    manager.pin()
    run(["systemctl", "daemon-reload"])
    if "logrotate" in missing:
        run(["systemctl", "start", "logrotate.timer"])
    return sorted(missing)


def _names(family: str, flavour: Flavour, version: str, wanted: Dict[str, Any]) -> List[str]:
    components = wanted["components"]
    return [*system_packages(family, components, version), *slurm_packages(flavour, components), *wanted["extra"]]


def _choose(family: str, wanted: Dict[str, Any]) -> Tuple[Flavour, str]:
    """The newest offer within the first of wanted["versions"] that has one. None stands for any."""
    offers = [
        (flavour, version) for flavour in FLAVOURS[family] for version in MANAGERS[family].available(flavour.base)
    ]
    for choice in wanted["versions"]:
        for flavour, version in offers:
            if release_of(version) >= OLDEST_RELEASE and (choice is None or is_within(version, choice)):
                return flavour, version
    needed = wanted["versions"][0] or OLDEST_RELEASE + " or later"
    offered = ", ".join(version for __, version in offers) or "none"
    raise HostError(
        f"No repository offers Slurm {needed}{', which the controller runs' if wanted['is_joining'] else ''} "
        f"(on offer: {offered}). Name one that does in slurm_repository, or add a slurm_builder host."
    )
