"""What the variables say of a node's GPUs, which wins over what is found."""

import contextlib
import re
from typing import NamedTuple

from ...module_utils._hostlist import HostlistError, expand
from .._entries import Entry
from .._inventory import Host
from .._lines import SIZE, stated_keys
from .._settings import Settings

_GPU = re.compile(r"gpu(?::(?![0-9]+$)([^:]+))?(?::([0-9]{1,4}))?", re.IGNORECASE)


class Statement(NamedTuple):
    # Whether GPUs are to be left alone: by slurm_gpus, or by a Gres of null.
    is_off: bool
    gres: Entry | None
    # Each type in Gres ("" for none) with its count.
    wanted: tuple[tuple[str, int], ...]
    # Whether slurm_gres_config has GPU lines for the node, and the AutoDetect that it sets there.
    lists_devices: bool
    detector: str | None
    # AutoDetect serves no cloud node, and ties GPUs to sockets that stated ones may contradict.
    may_detect: bool

    @property
    def has_own_lines(self) -> bool:
        return self.lists_devices or self.detector not in (None, "off")


class Statements:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # By node; None stands for all.
        self._listed: set[str | None] = set()
        self._detectors: dict[str | None, str] = {}
        for line in settings.gres:
            keys = {entry.key.lower(): entry.value.lower() for entry in line}
            names = nodes_of(line)
            for name in [None] if names is None else names:
                if keys.get("name") == "gpu":
                    self._listed.add(name)
                if "autodetect" in keys:
                    self._detectors[name] = keys["autodetect"]

    def of(self, host: Host) -> Statement:
        name = host.node_name
        keys = stated_keys(host, self._settings.nodes)
        gres, state = keys.get("gres"), keys.get("state")
        detector = self._detectors.get(name, self._detectors.get(None))
        is_cloud = bool(state and state.value.upper() == "CLOUD")
        return Statement(
            is_off=not self._settings.gpus or ("gres" in keys and not (gres and gres.value)),
            gres=gres,
            wanted=tuple(gpus_in(gres.value)) if gres else (),
            lists_devices=not self._listed.isdisjoint({name, None}),
            detector=detector,
            may_detect=not detector and not is_cloud and not any(keys.get(key) for key in SIZE),
        )


def gpus_in(gres: str) -> list[tuple[str, int]]:
    items = re.sub(r"\([^)]*\)|:no_consume", "", gres).split(",")
    return [(match[1] or "", int(match[2] or 1)) for item in items if (match := _GPU.fullmatch(item))]


def nodes_of(line: list[Entry]) -> set[str] | None:
    """The nodes that a line of gres.conf is for, or None for all. A malformed list is the checker's to report."""
    if line[0].key != "NodeName":
        return None
    with contextlib.suppress(HostlistError):
        return set(expand(line[0].value))
    return set()
