"""Run a playbook on a lab."""

import os
from collections.abc import Sequence
from pathlib import Path

from .hosts import Lab
from .shell import CHECKOUT, tool

SITE = CHECKOUT / "site.yml"
EXAMPLE = CHECKOUT / "examples" / "lab" / "hosts.yml"


def command(lab: Lab, inventory: Path, playbook: Path | str = SITE, arguments: Sequence[str] = ()) -> list[str]:
    return [tool("ansible-playbook"), "-i", str(inventory), "-i", str(lab.connections), str(playbook), *arguments]


def environment() -> dict[str, str]:
    """The caller's, less what molecule has set for its own playbooks."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ANSIBLE_")}
    return inherited | {"ANSIBLE_FORKS": "16", "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / "collections")}
