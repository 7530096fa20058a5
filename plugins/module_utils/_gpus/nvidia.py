"""NVIDIA's GPUs, from /proc. nvidia-smi is asked only for what is not there."""

import glob
import os
import re
from typing import Dict, List, NamedTuple, Tuple

from .._commands import TIMED_OUT, Result
from .._hardware import ask_driver
from .devices import NVIDIA, NVIDIA_DRIVER, Device, Unreadable, attribute, is_off_the_bus, type_of

SECONDS = 30
_LISTED = re.compile(r"^GPU (\d+): (.+) \(UUID", re.M)
# A row of `nvidia-smi mig -lci`: GPU, GPU instance, profile, the profile's ID, compute instance.
_INSTANCE = re.compile(r"^\|\s+(\d+)\s+(\d+)\s+MIG (\S+)\s+\d+\*?\s+(\d+)\s", re.M)


class _Card(NamedTuple):
    bus: str
    model: str
    minor: int


def find(root: str, may_be_unloaded: bool) -> List[Device]:
    """The devices in the order of the bus, which is NVML's."""
    cards = _cards(root)
    if not cards and not may_be_unloaded:
        return []
    if not cards or any(not card.model or not os.path.exists(root + _file(card)) for card in cards):
        # The first use loads the driver, makes the device files and tells the driver the models.
        models = dict(_LISTED.findall(_ask("nvidia-smi", "-L").stdout))
        cards = [
            card._replace(model=card.model or models.get(str(index), "")) for index, card in enumerate(_cards(root))
        ]
    instances = {card.minor: _instances(root, card) for card in cards}
    profiles = _profiles() if any(instances.values()) else {}
    devices = []
    for index, card in enumerate(cards):
        if is_off_the_bus(root, card.bus):
            continue
        if not card.model:
            raise Unreadable(f"neither the driver nor nvidia-smi names the GPU at {card.bus}")
        if not instances[card.minor]:
            devices.append(Device(NVIDIA, type_of(card.model), [_file(card)], card.bus))
        for (gpu_instance, compute_instance), files in sorted(instances[card.minor].items()):
            profile = profiles.get((index, gpu_instance, compute_instance))
            if not profile:
                raise Unreadable(f"`nvidia-smi mig -lci` does not list the MIG instances of the GPU at {card.bus}")
            name = type_of(card.model.partition("-")[0] + " " + profile)
            devices.append(Device(NVIDIA, name, [_file(card), *files], card.bus))
    return devices


def _ask(*argv: str) -> Result:
    result = ask_driver(argv, SECONDS)
    if result.rc == TIMED_OUT:
        raise Unreadable(f"NVIDIA's driver did not answer in {SECONDS} s")
    return result


def _cards(root: str) -> List[_Card]:
    paths = sorted(glob.glob(root + NVIDIA_DRIVER + "/gpus/*/information"))
    if not paths:
        return []
    # Reading these takes the driver's lock, so this process does not do it.
    fields: Dict[str, Dict[str, str]] = {}
    listing = _ask("grep", "--with-filename", ":", *paths).stdout
    for bus, key, value in re.findall(r"([^/\n]+)/information:([^:\n]+):(.*)", listing):
        fields.setdefault(bus, {})[key] = value.strip()
    return [
        _Card(bus, "" if card.get("Model") == "Unknown" else card.get("Model", ""), int(card["Device Minor"]))
        for bus, card in fields.items()
        if card.get("Device Minor", "").isdigit() and "Yes" not in (card.get("GPU Excluded"), card.get("Blacklisted"))
    ]


def _file(card: _Card) -> str:
    return f"/dev/nvidia{card.minor}"


def _instances(root: str, card: _Card) -> Dict[Tuple[int, int], List[str]]:
    """The two further device files of each MIG instance."""
    found = {}
    for folder in glob.glob(f"{root}{NVIDIA_DRIVER}/capabilities/gpu{card.minor}/mig/gi*/ci*"):
        gpu_instance, compute_instance = (int(name[2:]) for name in folder.split("/")[-2:])
        found[gpu_instance, compute_instance] = [
            _capability(root, path + "/access") for path in (os.path.dirname(folder), folder)
        ]
    return found


def _capability(root: str, access: str) -> str:
    minor = re.search(r"DeviceFileMinor:\s*(\d+)", attribute(access))
    if not minor:
        raise Unreadable(f"{access} names no device file")
    path = "/dev/nvidia-caps/nvidia-cap" + minor.group(1)
    if not os.path.exists(root + path):
        _ask("nvidia-modprobe", "-f", access)
    return path


def _profiles() -> Dict[Tuple[int, int, int], str]:
    return {
        (int(index), int(gpu_instance), int(compute_instance)): profile
        for index, gpu_instance, profile, compute_instance in _INSTANCE.findall(
            _ask("nvidia-smi", "mig", "-lci").stdout
        )
    }
