"""Which hosts lack the account, the repository or packages."""

from typing import Any

from ..module_utils._layout import repository_digest
from ..module_utils._platforms import installed_flavour, slurm_packages, system_packages
from ._declarations import Declarations
from ._discovery import Survey
from ._model import Cluster, cluster_version
from ._settings import Settings
from ._surveys import Surveys


def plan_installs(
    settings: Settings, surveys: Surveys, cluster: Cluster, declared: dict[str, Declarations]
) -> dict[str, dict[str, Any]]:
    """The arguments of host_install for each host that needs it."""
    version, repository = cluster_version(surveys), repository_digest(settings.repository)
    installs = {}
    for host, own in declared.items():
        survey = surveys.of[host]
        components = sorted({package.component for package in own.packages})
        if not survey["account"] or survey["repository"] != repository or _lacks(survey, components, settings):
            installs[host] = {
                "account": cluster.account,
                "repository": settings.repository,
                "packages": {
                    "components": components,
                    "extra": settings.extra_packages,
                    "version": settings.version,
                    "cluster_version": version,
                },
            }
    return installs


def _lacks(survey: Survey, components: list[str], settings: Settings) -> bool:
    flavour = installed_flavour(survey["family"], survey["packages"])
    if not flavour:
        return True
    wanted = slurm_packages(flavour, components) + system_packages(survey["family"], components, survey["version"])
    return not set(wanted + settings.extra_packages) <= set(survey["packages"])
