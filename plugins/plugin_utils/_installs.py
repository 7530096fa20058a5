"""Which hosts lack the account, the repository or packages, and which Slurm each is to get."""

from collections.abc import Sequence
from typing import Any

from ..module_utils._dnf import BUILT_REPOSITORY
from ..module_utils._layout import repository_digest
from ..module_utils._platforms import installed_flavour, slurm_packages, system_packages
from ._declarations import Declarations
from ._deliveries import Order
from ._discovery import Survey
from ._model import Cluster, cluster_version
from ._settings import Settings
from ._surveys import Surveys
from ._upgrade.journal import left_behind, system_of


def plan_installs(
    settings: Settings, surveys: Surveys, cluster: Cluster, declared: dict[str, Declarations]
) -> dict[str, dict[str, Any]]:
    """The arguments of host_install for each host that needs it, with its order for the builder."""
    running = cluster_version(surveys)
    exact = exact_versions(surveys, running)
    installs, behind = {}, left_behind(surveys)
    for host, own in declared.items():
        survey = surveys.of[host]
        repository, is_behind = repository_for(settings, survey), host in behind
        components = sorted({package.component for package in own.packages})
        lacks = lacking(survey, components, settings.extra_packages)
        if (
            not lacks
            and not is_behind
            and survey["account"]
            and survey["pinned"]
            and survey["repository"] == repository_digest(repository)
        ):
            continue
        # A distribution drops a version once it has a fix for it, and one release's daemons work together.
        # A site's own RPM repository keeps its builds, so nothing but the cluster's will do.
        versions = [running, cluster.release] if running else [settings.version]
        if running and repository and survey["family"] == "el":
            versions = [exact.get(system_of(survey), running.split("-")[0])]
        order = Order(system_of(survey), versions[0] if is_behind else survey["version"] or versions[0])
        lacks_slurm = is_behind or any(name.startswith(("slurm", "pmix")) for name in lacks)
        needs_build = repository is BUILT_REPOSITORY and lacks_slurm
        installs[host] = {
            "account": cluster.account,
            "repository": repository,
            "packages": {
                "components": components,
                "extra": settings.extra_packages,
                "versions": versions,
                "is_joining": bool(running),
                "is_behind": is_behind,
            },
            "order": order if needs_build else None,
        }
    return installs


def exact_versions(surveys: Surveys, running: str | None) -> dict[str, str]:
    """The cluster's packages for each kind of system: the controller's, else a member's of the same Slurm."""
    found: dict[str, str] = {}
    for survey in (*(surveys.of[host] for host in surveys.members), surveys.controller):
        if running and (survey["version"] or "").split("-")[0] == running.split("-")[0]:
            system = system_of(survey)
            found[system] = running if found.get(system) == running else survey["version"]
    return found


def repository_for(settings: Settings, survey: Survey) -> dict[str, str] | None:
    is_built = not settings.repository and settings.builders and survey["family"] == "el"
    return BUILT_REPOSITORY if is_built else settings.repository


def lacking(survey: Survey, components: list[str], extra: Sequence[str] = ()) -> set[str]:
    flavour = installed_flavour(survey["family"], survey["packages"])
    if not flavour:
        return {"slurm"}
    wanted = slurm_packages(flavour, components) + system_packages(survey["family"], components, survey["version"])
    return {*wanted, *extra} - set(survey["packages"])
