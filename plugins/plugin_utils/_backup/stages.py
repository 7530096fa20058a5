"""The stages of a backup."""

from .._parts import Call
from .._progress import Progress
from . import taking


def hosts(progress: Progress, stage: str) -> list[str]:
    if stage == "survey":
        everyone = progress.run.get("settings").hosts.values()
        return [host.name for host in everyone if host.roles & {"controller", "database"}]
    if not progress.run.get("backup-wanted"):
        return []
    if stage == "taker":
        return progress.hosts("planner")
    return [] if progress.check_mode else list(taking.sources(progress.run))


def calls(progress: Progress, stage: str, host: str) -> list[Call]:
    parts = taking.sources(progress.run)[host] if stage == "fetch" else []
    return [Call("backup_pack", {"parts": parts, "scratch": progress.run.get("backup-options").scratch})]
