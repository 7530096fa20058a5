"""The GPUs that the cluster remembers of a node."""

from collections import Counter
from typing import Any, NamedTuple

from ...module_utils._hostlist import expand, fold


class Device(NamedTuple):
    vendor: str
    type: str
    # One device file, or the three of a MIG instance with commas between.
    files: str


class Gpus(NamedTuple):
    devices: tuple[Device, ...] = ()
    # The AutoDetect plugin that finds them, if one does.
    detector: str | None = None

    @classmethod
    def of(cls, found: dict[str, Any] | None) -> "Gpus":
        """From a survey's GPUs, or from the stored form."""
        return cls(tuple(Device(*device) for device in found["devices"]), found["detector"]) if found else cls()

    @property
    def counts(self) -> Counter[str]:
        return Counter(device.type for device in self.devices)


def load_gpus(stored: dict[str, Any]) -> dict[str, Gpus]:
    kinds = {names: Gpus.of(found) for names, found in stored.get("gpus", {}).items()}
    return {name: gpus for names, gpus in kinds.items() for name in expand(names)}


def store_gpus(nodes: dict[str, Gpus]) -> dict[str, Any]:
    """The record's further key. That of a cluster with no GPUs stays as it was."""
    alike: dict[Gpus, list[str]] = {}
    for name, gpus in nodes.items():
        alike.setdefault(gpus, []).append(name)
    kinds = {
        fold(names): {"devices": [list(device) for device in gpus.devices], "detector": gpus.detector}
        for gpus, names in alike.items()
    }
    return {"gpus": kinds} if kinds else {}
