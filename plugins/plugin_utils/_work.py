"""Compare one host with what is declared for it, and spread the difference over the stages."""

from dataclasses import dataclass, field
from typing import Any

from ._changes import RELOAD, RESTART
from ._declarations import Declarations, File, Place, Service
from ._discovery import Survey

# slurmdbd comes up, running nodes get their files, the controller takes the change, and nodes start or restart.
STAGES = ("database", "files", "controller", "nodes")


@dataclass
class Work:
    writes: list[File] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    removals: list[str] = field(default_factory=list)
    # Service -> its actions. With none, it is only started and enabled.
    actions: dict[str, set[str]] = field(default_factory=dict)
    # Services to stop until their stage comes, or for so many seconds at most.
    pause: dict[str, int] = field(default_factory=dict)
    # Services to stop for good.
    retire: list[str] = field(default_factory=list)
    # Services that another host will reload. A rollback must still restart them.
    reloaded_remotely: list[str] = field(default_factory=list)
    # Whether its files must wait until the controller has taken the change.
    waits: bool = False
    # Whether to record its actions before that, since no file of its own would show that they are owed.
    owes: bool = False

    def __bool__(self) -> bool:
        return any(value for name, value in vars(self).items() if name != "reloaded_remotely")

    def written_by(self, call: dict[str, Any]) -> list[tuple[dict[str, Any], File]]:
        files = {file.path: file for file in self.writes}
        return [(entry, files[entry["path"]]) for entry in call["files"]]

    def drop_reload(self, service: str) -> None:
        if self.actions.get(service) == {RELOAD}:
            del self.actions[service]
            self.reloaded_remotely.append(service)


def compare(
    survey: Survey, declared: Declarations, digests: dict[str, str | None], cluster_has: dict[str, str]
) -> Work:
    """`digests` holds what each file should be, and `cluster_has` what the controller last got."""
    work, manifest = Work(), survey["manifest"]
    owed = {name: set(actions) for name, actions in manifest["pending"].items()}

    def notify(actions: dict[str, list[str]]) -> None:
        for name, needed in actions.items():
            owed.setdefault(name, set()).update(needed)

    present = {file.path for file in declared.files if file.content is not None or file.secret}
    work.removals = sorted(set(manifest["files"]) - present)
    for file in declared.files:
        found, wanted = survey["files"].get(file.path), digests[file.path]
        if file.path not in present:
            notify(file.notify if file.path in work.removals else {})
        elif not found or found["digest"] != wanted:
            work.writes.append(file)
            notify(file.notify)
            notify(file.on_drift if (found and found["digest"]) != cluster_has.get(file.path) else {})
        elif manifest["files"].get(file.path) != wanted or any(other.path in file.follows for other in work.writes):
            work.writes.append(file)
        elif not _has_access(found, file):
            work.places.append(Place(file.path, [], "file", file.owner, file.mode))
        if file.secret and found and _is_newer_than_reader(found, file, survey):
            notify(file.notify)
    work.places += [place for place in declared.places if not _has_access(survey["places"].get(place.path), place)]

    for service in declared.services:
        state, actions = survey["services"][service.name], owed.get(service.name, set())
        if not state["active"]:
            work.actions[service.name] = {RESTART} | (actions & {RELOAD} if service.stage == "controller" else set())
        elif actions or not state["enabled"] or service.name not in manifest["services"]:
            # A controller that stands by takes no reconfigure.
            is_standby = service.name == "slurmctld" and service.stage != "controller"
            work.actions[service.name] = {RESTART} if actions and is_standby else actions
    work.retire = sorted(set(manifest["services"]) - {service.name for service in declared.services})
    return work


def staged(work: Work, survey: Survey, services: list[Service]) -> dict[str, dict[str, Any]]:
    """The `work` argument of host_apply for each stage. A host gets as few calls as the order allows."""
    names = {service.name for service in services}
    if "slurmdbd" in names and any(one.stage == "database" and one.name in work.actions for one in services):
        first = "database"
    elif any(service.stage == "controller" for service in services):
        first = "controller"
    elif work.waits or ("slurmctld" in names and "slurmd" not in names):
        first = "nodes"
    elif (
        work.retire
        or work.owes
        or any(service.name == "slurmd" and survey["services"][service.name]["active"] for service in services)
    ):
        first = "files"
    else:
        first = "nodes"
    calls: dict[str, dict[str, Any]] = {}
    if work.writes or work.places or work.removals or work.pause or work.retire or work.owes:
        calls[first] = empty_work() | {
            "places": [
                {"path": place.path, "kind": place.kind, "owner": place.owner, "mode": place.mode}
                for place in work.places
            ],
            "remove": work.removals,
            "pause": work.pause,
            "retire": work.retire,
            "owed": {name: sorted(work.actions.get(name, ())) for name in (*work.actions, *work.reloaded_remotely)},
        }
    is_lead = any(service.stage == "controller" for service in services)
    for file in work.writes:
        call = calls.setdefault("controller" if file.awaits_controller and is_lead else first, empty_work())
        call["files"].append({"path": file.path, "owner": file.owner, "mode": file.mode, "secret": file.secret})
    for service in services:
        if service.name in work.actions:
            call = calls.setdefault(max(first, service.stage, key=STAGES.index), empty_work())
            call["services"].append(service.entry())
            call["owed"][service.name] = sorted(work.actions[service.name])
    return calls


def empty_work() -> dict[str, Any]:
    return {"files": [], "places": [], "remove": [], "pause": {}, "retire": [], "owed": {}, "services": []}


def describe(work: Work, survey: Survey) -> str:
    parts = []
    if written := [file.path for file in work.writes if not file.quiet]:
        parts.append("write " + ", ".join(written))
    if work.removals:
        parts.append("remove " + ", ".join(work.removals))
    if work.places:
        parts.append("set up " + ", ".join(place.path for place in work.places))
    for name, actions in work.actions.items():
        verbs = sorted(actions, reverse=True) if survey["services"][name]["active"] else ["start"]
        parts.append(f"{' and '.join(verbs or ['enable'])} {name}")
    parts += [f"stop {name}" for name in work.retire]
    return "; ".join(parts) or "update the record of the cluster"


def _has_access(found: dict[str, Any] | None, wanted: File | Place) -> bool:
    if isinstance(wanted, Place) and wanted.kind == "parent":
        return found is not None
    return found is not None and (found["owner"], found["mode"]) == (wanted.owner, wanted.mode)


def _is_newer_than_reader(found: dict[str, Any], file: File, survey: Survey) -> bool:
    """A key that was replaced under its daemon looks right on disk, and is not in use."""
    states = [survey["services"][name] for name in file.notify]
    return any(state["active"] and state["since"] + 1 < found["modified"] <= survey["time"] for state in states)
