"""Which nodes must have the plugin that an AutoDetect names."""

from ...module_utils._check import Need
from .._config_files import ConfigFiles
from .lines import ORIGIN
from .statements import nodes_of


def detector_scopes(needs: list[Need], files: ConfigFiles) -> dict[Need, set[str]]:
    """The nodes of each need that not all have. The review watches over our own lines, so they have none."""
    scopes: dict[Need, set[str]] = {}
    for need in (need for need in needs if need.key == "AutoDetect"):
        line = files.lines["gres.conf"][need.line - 2]
        if (names := nodes_of(line)) is not None:
            scopes[need] = set() if line[0].origin == ORIGIN else names
    return scopes
