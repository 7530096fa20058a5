"""What the roles say that hosts must have. Nothing here or in the plan knows a role by name."""

from dataclasses import dataclass, field
from typing import Any

from ..module_utils._layout import digest


@dataclass(frozen=True)
class File:
    path: str
    hosts: list[str]
    # None, with no secret, declares the file absent: it is removed if we wrote it.
    content: str | None = None
    secret: str | None = None
    owner: str = "root"
    mode: str = "0644"
    # Service -> the actions that it needs when the content changes.
    notify: dict[str, list[str]] = field(default_factory=dict)
    # The same, for a host whose copy is not the one that the cluster has.
    on_drift: dict[str, list[str]] = field(default_factory=dict)
    # Earlier files: it is written again whenever one of them is.
    follows: list[str] = field(default_factory=list)
    # Bookkeeping, which no plan or diff shows.
    quiet: bool = False
    # It says what slurmctld has been given, so it must not be written any earlier.
    awaits_controller: bool = False

    def digest(self) -> str | None:
        return None if self.content is None else digest(self.content.encode())


@dataclass(frozen=True)
class Place:
    """A "folder" or "log", of which only the owner and mode are ours, or a "parent", which need only exist."""

    path: str
    hosts: list[str]
    kind: str = "folder"
    owner: str = "root"
    mode: str = "0755"


@dataclass(frozen=True)
class Service:
    name: str
    hosts: list[str]
    # The earliest stage in which it may start.
    stage: str
    log: str | None = None
    # What the host needs to know in order to start it, and to prove that it works.
    facts: dict[str, Any] = field(default_factory=dict)

    def entry(self) -> dict[str, Any]:
        return {"name": self.name, "stage": self.stage, "log": self.log} | self.facts


@dataclass(frozen=True)
class Package:
    component: str
    hosts: list[str]


@dataclass
class Declarations:
    packages: list[Package] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    services: list[Service] = field(default_factory=list)

    def add(self, declared: dict[str, Any]) -> None:
        """Take one role's declaration. Its `hosts` holds for each item that names none."""
        shared = {"hosts": declared.get("hosts")}
        self.packages += [Package(component, declared["hosts"]) for component in declared.get("packages", [])]
        self.places += [Place(**shared | item) for item in declared.get("places", []) if item["path"]]
        self.files += [File(**shared | item) for item in declared.get("files", [])]
        self.services += [Service(**shared | item) for item in declared.get("services", [])]

    def for_roles(self, roles: frozenset[str]) -> "Declarations":
        return Declarations(
            *([item for item in items if not roles.isdisjoint(item.hosts)] for items in vars(self).values())
        )
