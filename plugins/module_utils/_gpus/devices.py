"""What both vendors' GPUs have in common."""

import glob
import os
import re
from typing import List, NamedTuple

from .._files import read

NVIDIA, AMD = "nvidia", "amd"
PCI_DEVICES = "/sys/bus/pci/devices"
NVIDIA_DRIVER = "/proc/driver/nvidia"
AMD_TOPOLOGY = "/sys/class/kfd/kfd/topology/nodes"
# By PCI vendor, the classes that compute. AMD's VGA class also holds servers' console chips.
_CLASSES = {"0x10de": (NVIDIA, ("0x03",)), "0x1002": (AMD, ("0x0380", "0x12"))}
_NO_COMPUTE_DRIVER = ("", "nouveau")


class Device(NamedTuple):
    """A GPU, or a part of one that Slurm hands out by itself."""

    vendor: str
    type: str
    files: List[str]
    bus: str


class Unreadable(Exception):
    """The node has GPUs, but what they are cannot be told now."""


def attribute(path: str) -> str:
    """A file of /sys or /proc. Drivers answer with any error where they have no value."""
    try:
        return (read(path) or b"").decode("utf-8", "replace").strip()
    except OSError:
        return ""


def type_of(model: str) -> str:
    """The model as Slurm's plugins spell it or, since a part of that matches too, its longest part that is a word."""
    words = (word.strip("_") for word in re.findall(r"[a-z0-9_.+-]+", model.lower().replace(" ", "_")))
    return max(words, key=len, default="")


def driverless(root: str) -> List[str]:
    """The vendor of each GPU that has no driver to compute with. One that is bound for a guest is not the host's."""
    found = []
    for folder in glob.glob(root + PCI_DEVICES + "/*"):
        vendor, classes = _CLASSES.get(attribute(folder + "/vendor"), ("", ()))
        if vendor and attribute(folder + "/class").startswith(classes) and _driver(folder) in _NO_COMPUTE_DRIVER:
            found.append(vendor)
    return found


def is_off_the_bus(root: str, bus: str) -> bool:
    """The driver goes on listing such a GPU, whose registers all read as ones."""
    try:
        with open(f"{root}{PCI_DEVICES}/{bus}/config", "rb", buffering=0) as registers:
            return registers.read(16) == b"\xff" * 16
    except OSError:
        return False


def _driver(folder: str) -> str:
    link = folder + "/driver"
    return os.path.basename(os.readlink(link)) if os.path.islink(link) else ""
