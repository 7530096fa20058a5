"""Say whether a request is built, being built or neither, and start it when asked."""

import os
from typing import Any, Dict, Mapping, Optional

from .._commands import HostError
from .environments import target_of
from .job import Job
from .pipeline import build
from .repository import Repository
from .request import Request, directory_of
from .sources import Sources

_WAIT_SECONDS = 15


def look(request: Request, following: bool, check_mode: bool) -> Dict[str, Any]:
    """`following`: the caller has seen this build running, so its absence means that it failed."""
    job = _job(request)
    if job.is_running():
        progress = job.progress(_WAIT_SECONDS if following else 0)
        if job.is_running():
            return {"state": "running", "progress": progress}
    for repository in Repository.all_in(job.directory):
        found = repository.find("key", job.key)
        if found:
            repository.verified(found["packages"])
            # Going back to earlier inputs builds nothing, but a new cluster should get that build.
            moved = repository.manifest["current"] != found["slurm"]
            if moved and not check_mode:
                repository.make_current(found)
            names = {"slurm": found["slurm"], "pmix": found["pmix"], "repository": repository.folder}
            return dict(names, state="built", changed=moved)
    if following:
        raise HostError(job.failure())
    return {"state": "absent", "upload": Sources(job.directory).to_upload(request)}


def start(
    request: Request, uploads: Mapping[str, str], key: Optional[str], passphrase: Optional[str]
) -> Dict[str, Any]:
    job = _job(request)
    os.umask(0o022)
    Sources(job.directory).accept(request, uploads)
    job.start(lambda: build(request, job, key, passphrase))
    return {"state": "running", "changed": True, "progress": job.progress(0)}


def _job(request: Request) -> Job:
    return Job(directory_of(request.directory), request.key(target_of(request.container)))
