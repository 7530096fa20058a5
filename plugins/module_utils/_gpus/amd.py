"""AMD's GPUs, from the kernel's compute topology. No command is run."""

import glob
import re
from typing import Dict, List

from .._hostlist import natural_key
from .devices import AMD, AMD_TOPOLOGY, PCI_DEVICES, Device, attribute, is_off_the_bus, type_of

_VENDOR = 0x1002
# The MI300A shares its package and memory with the CPU too, but is there to compute.
_INSTINCT_TARGETS = range(90400, 90600)


def find(root: str) -> List[Device]:
    """The devices in the order in which ROCm numbers them. Each partition of a GPU is one."""
    devices = []
    for path in sorted(glob.glob(root + AMD_TOPOLOGY + "/*/properties"), key=natural_key):
        node = {key: int(value) for key, value in re.findall(r"^(\w+) (\d+)$", attribute(path), re.M)}
        if not node.get("simd_count") or node.get("vendor_id") != _VENDOR or not node.get("drm_render_minor"):
            continue
        # A partition has its number where the function would be.
        location = node.get("location_id", 0)
        bus = f"{node.get('domain', 0):04x}:{location >> 8 & 0xFF:02x}:{location >> 3 & 0x1F:02x}.0"
        folder = f"{root}{PCI_DEVICES}/{bus}"
        if not _is_integrated(node, folder) and not is_off_the_bus(root, bus):
            name = type_of(attribute(folder + "/product_name"))
            model = name if re.match("[a-z]", name) else _target(node)
            devices.append(Device(AMD, model, [f"/dev/dri/renderD{node['drm_render_minor']}"], bus))
    return devices


def _is_integrated(node: Dict[str, int], folder: str) -> bool:
    """Only a processor's own graphics has a northbridge voltage, or is one node with CPU cores."""
    voltages = [attribute(path) for path in glob.glob(folder + "/hwmon/*/in*_label")]
    shares_cpu = "vddnb" in voltages or bool(node.get("cpu_cores_count"))
    return shares_cpu and node.get("gfx_target_version", 0) not in _INSTINCT_TARGETS


def _target(node: Dict[str, int]) -> str:
    """The name that compilers know it by, such as gfx90a. Old kernels tell only the PCI ID."""
    version = node.get("gfx_target_version")
    if not version:
        return f"amd_{node.get('device_id', 0):04x}"
    return f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"
