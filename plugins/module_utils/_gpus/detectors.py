"""Whether one of Slurm's AutoDetect plugins would find these very devices, and register a valid node."""

import contextlib
import ctypes
import re
from collections import Counter
from typing import List, Optional, Set

from .._hostlist import expand, natural_key
from .devices import NVIDIA, PCI_DEVICES, Device, attribute

_FOUND = re.compile(r"Found (\S+) with Autodetect=(\w+)")
# From this release `slurmd -C` tries each plugin and prints what it finds.
_TELLS_SINCE = "24.11"


def working_detector(root: str, devices: List[Device], plugins: List[str], release: str, slurmd: str) -> Optional[str]:
    """`slurmd` is the output of `slurmd -C`."""
    vendors, has_mig = {device.vendor for device in devices}, any(device.files[1:] for device in devices)
    if len(vendors) != 1 or not all(_spans_whole_sockets(root, bus) for bus in {device.bus for device in devices}):
        return None
    if release < _TELLS_SINCE:
        # Only for a whole NVIDIA GPU is the name that those releases give known beforehand.
        return "nvml" if vendors == {NVIDIA} and not has_mig and "gpu_nvml" in plugins and _has_nvml() else None
    found = _FOUND.search(slurmd)
    if not found or "gpu_" + found.group(2) not in plugins or not _agrees(devices, found.group(1)):
        return None
    files = [device.files[0] for device in devices]
    # This plugin numbers GPUs by their files, whereas CUDA goes by the bus.
    if found.group(2) == "nvidia" and (has_mig or files != sorted(files, key=natural_key)):
        return None
    return found.group(2)


def _agrees(devices: List[Device], gres: str) -> bool:
    """Slurm takes a type that is a part of the name that it found."""
    ours = Counter(device.type for device in devices)
    theirs: "Counter[str]" = Counter()
    for name, count in re.findall(r"gpu:(.*?):(\d+)(?:,|$)", gres):
        theirs[max((kind for kind in ours if kind in name), key=len, default="")] += int(count)
    return ours == theirs


def _has_nvml() -> bool:
    """Those releases open the library by this name only, which many driver packages leave out."""
    with contextlib.suppress(OSError):
        return bool(ctypes.CDLL("libnvidia-ml.so"))
    return False


def _spans_whole_sockets(root: str, bus: str) -> bool:
    """AutoDetect ties a GPU to its nearest cores, and a node where those are part of a socket is made invalid."""
    near = _cpus(f"{root}{PCI_DEVICES}/{bus}/local_cpulist")
    left = set(near)
    while left:
        cpu = left.pop()
        socket = _cpus(f"{root}/sys/devices/system/cpu/cpu{cpu}/topology/core_siblings_list")
        if not socket <= near:
            return False
        left -= socket
    return bool(near)


def _cpus(path: str) -> Set[str]:
    text = attribute(path)
    return set(expand(f"[{text}]")) if text else set()
