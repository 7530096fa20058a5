"""The files that a host needs to install one build."""

import os
from typing import Any, Dict, Optional

from .._commands import HostError
from .._dnf import BUILT_KEY
from .._versions import is_within
from .repository import Repository
from .request import directory_of


def export(directory: Optional[str], platform: str, version: Optional[str]) -> Dict[str, Any]:
    repository = Repository(os.path.join(directory_of(directory), "repository", platform))
    dist = platform.split("/")[0]
    fitting = [build for build in repository.builds if not version or is_within(f"{build['slurm']}.{dist}", version)]
    if not fitting:
        builds = ", ".join(build["slurm"] for build in repository.builds) or "none"
        raise HostError(f"{repository.folder} has no Slurm {version or 'yet'} (its builds: {builds})")
    chosen = next((build for build in fitting if build["slurm"] == repository.manifest["current"]), fitting[-1])
    rpms = [os.path.relpath(path, repository.folder) for path in repository.verified(chosen["packages"])]
    index = ["repodata/" + name for name in os.listdir(repository.path("repodata"))]
    return {"repository": repository.folder, "files": [BUILT_KEY, *index, *rpms]}
