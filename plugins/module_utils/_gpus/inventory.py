"""Which GPUs a node has, and which of them Slurm can use."""

import os
from typing import Any, Dict, List, Optional

from .._hardware import slurmd_view
from .._layout import CONFIG_FOLDER
from .._versions import release_of
from . import amd, nvidia
from .detectors import working_detector
from .devices import AMD, NVIDIA, Device, Unreadable, driverless

_NAMES = {NVIDIA: "NVIDIA", AMD: "AMD"}


def describe(plugins: List[str], version: Optional[str], root: str, bare: List[str]) -> Optional[Dict[str, Any]]:
    """`bare` has the vendor of each GPU that has no driver."""
    devices: List[Device] = []
    unreadable = None
    try:
        devices = nvidia.find(root, NVIDIA in bare) + amd.find(root)
    except Unreadable as error:
        unreadable = str(error)
    if not (devices or bare or unreadable):
        return None
    # The driver may have been loaded since.
    bare = driverless(root) if bare else []
    unusable = [f"{bare.count(vendor)} of {_NAMES[vendor]} without a driver" for vendor in sorted(set(bare))]
    usable = [device for device in devices if all(os.path.exists(root + path) for path in device.files)]
    if len(usable) < len(devices):
        unusable.append(f"{len(devices) - len(usable)} without a device file")
    detector = None
    if version and usable and not unusable:
        detector = working_detector(root, usable, plugins, release_of(version), slurmd_view())
    return {
        "devices": [[device.vendor, device.type, ",".join(device.files)] for device in usable],
        "detector": detector,
        "unusable": unusable,
        "unreadable": unreadable,
        "has_conf": os.path.exists(f"{root}{CONFIG_FOLDER}/gres.conf"),
    }
