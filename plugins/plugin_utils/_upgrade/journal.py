"""The controllers' record of an upgrade, and what it means for the other playbooks.

It holds only what cannot be seen. How far an interrupted run came is read from the hosts themselves.
"""

import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from .._discovery import Survey
from .._surveys import Surveys


@dataclass(frozen=True)
class Journal:
    # slurm_version, and the controller's packages before and after.
    wanted: str = ""
    old: str = ""
    new: str = ""
    # System -> its packages. An interrupted upgrade keeps to them, whatever has been published since.
    versions: dict[str, str] = field(default_factory=dict)
    primary: str = ""
    # slurm_upgrade.packages.
    further: list[str] = field(default_factory=list)
    backup: str | None = None
    # The nodes that were down, for site.yml to catch up.
    skipped: list[str] = field(default_factory=list)
    has_paused: bool = False
    is_open: bool = False

    @classmethod
    def of(cls, surveys: Surveys) -> "Journal":
        """An open one on any controller counts, since a run may have been killed as it wrote them."""
        found = [survey["controller"].get("upgrade", {}) for survey in surveys.of.values() if "controller" in survey]
        stored = next((one for one in found if one.get("is_open")), surveys.controller["controller"].get("upgrade", {}))
        return cls(**{item.name: stored[item.name] for item in fields(cls) if item.name in stored})

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def command(self) -> str:
        return f"ansible-playbook hpcops.slurm.upgrade -e slurm_version={self.wanted}"


def left_behind(surveys: Surveys) -> set[str]:
    """The hosts that were down during the last upgrade, and have come back with the Slurm from before it."""
    journal = Journal.of(surveys)
    if journal.new != surveys.controller["version"]:
        return set()

    def is_behind(survey: Survey) -> bool:
        wanted = journal.versions.get(system_of(survey), journal.new.partition("-")[0])
        return bool(survey["version"]) and "controller" not in survey and _order(survey["version"]) < _order(wanted)

    return {host for host in journal.skipped if host in surveys.of and is_behind(surveys.of[host])}


def system_of(survey: Survey) -> str:
    """Hosts of one system take the same packages."""
    return f"{survey['platform'].replace(' ', '')}/{survey['arch']}"


def _order(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]
