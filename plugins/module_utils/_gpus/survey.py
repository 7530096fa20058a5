"""A node's GPUs, as the survey reports them. Every compute node asks, so this stays small."""

import os
from typing import Any, Dict, List, Optional

from .devices import AMD_TOPOLOGY, NVIDIA_DRIVER, driverless


def survey_gpus(plugins: List[str], version: Optional[str], root: str = "") -> Optional[Dict[str, Any]]:
    """None for a node with no sign of a GPU, on which no command is run."""
    bare = driverless(root)
    if not (bare or os.path.exists(root + NVIDIA_DRIVER) or os.path.exists(root + AMD_TOPOLOGY)):
        return None
    from .inventory import describe

    return describe(plugins, version, root, bare)
