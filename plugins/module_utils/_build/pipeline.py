"""One build from start to end. Whatever can be refused is refused before the first compile."""

import datetime
import glob
import os
import re
import shutil
import time
from typing import Iterable, List, NamedTuple, Optional, Sequence

from .._commands import HostError
from . import dependencies
from .environments import build_account, environment_for, own_account, target_of
from .job import Job
from .repository import Repository
from .request import Request
from .rpmbuild import PmixTree, SlurmTree, Tree
from .signing import Signer
from .sources import Sources

_STAMP = "%Y%m%d%H%M"


class _Pmix(NamedTuple):
    name: str
    rpms: List[str]


def stamp(now: float, taken: Iterable[str]) -> str:
    """The minute in UTC, or the one after the latest stamp so far, so that a rebuild always sorts later."""
    latest = max((release for release in taken if re.fullmatch(r"20\d{10}", release)), default="")
    minute = time.strftime(_STAMP, time.gmtime(now))
    if minute > latest:
        return minute
    try:
        return (datetime.datetime.strptime(latest, _STAMP) + datetime.timedelta(minutes=1)).strftime(_STAMP)
    except ValueError:  # a user's own release, which only looks like a time
        return str(int(latest) + 1)


def build(request: Request, job: Job, signing_key: Optional[str], passphrase: Optional[str]) -> None:
    directory = job.directory
    sources = Sources(directory)
    job.enter("fetching the sources")
    for component in filter(None, (request.slurm, request.pmix)):
        sources.download(component)

    job.enter("installing the build dependencies")
    work = os.path.join(directory, "work")
    environment = environment_for(request.container, work, job.log)
    environment.prepare(dependencies.recipe(request), lambda root: dependencies.install(root, request))
    if os.path.exists(work):
        shutil.rmtree(work)
    os.mkdir(work)
    account = build_account()
    owner, compiler = environment.shell(own_account()), environment.shell(account)

    job.enter("checking the inputs")
    compiler.read(
        f"The build user cannot list {work}. If that is for its permissions, set slurm_build.directory.", ["ls", work]
    )
    platform = dependencies.platform_of(compiler)
    roots = dependencies.check_gpu_files(compiler, request, platform)
    signer = Signer(owner, directory, signing_key, passphrase)
    repository = Repository(os.path.join(directory, "repository", platform.folder))
    repository.check_beside(work)
    release = request.release or stamp(time.time(), (build["slurm"].split("-")[1] for build in repository.builds))
    jobs = request.jobs or len(os.sched_getaffinity(0))
    slurm = SlurmTree(request.slurm, work, compiler, account, jobs)
    slurm_name = _unpack(slurm, sources, release, repository)

    pmix_key = request.pmix_key(target_of(request.container))
    pmix_cache = os.path.join(directory, "pmix", pmix_key or "none")
    pmix = _earlier_pmix(repository, pmix_key, pmix_cache) if pmix_key else None
    pmix_tree = None
    if request.pmix and not pmix:
        pmix_tree = PmixTree(request.pmix, work, compiler, account, jobs)
        pmix = _Pmix(_unpack(pmix_tree, sources, release, repository), [])
    slurm.configure(release, request.features, roots, pmix.name if pmix else None)

    if pmix and pmix_tree:
        job.enter(f"compiling PMIx {pmix.name}")
        pmix = _keep_pmix(pmix.name, pmix_tree.compile(release), pmix_cache)
    job.enter(f"compiling Slurm {slurm_name}")
    pmix_rpms = pmix.rpms if pmix else []
    slurm.compile(pmix_rpms)
    if request.spank_lua:
        slurm.compile_plugin(request.spank_lua, sources, release)
    rpms = [*slurm.rpms(), *pmix_rpms]

    job.enter("signing and publishing")
    if "jwt" in request.features:
        owner.step("Could not copy libjwt:", ["cp", "-r", dependencies.CARRIED, work + "/carried"])
        rpms += glob.glob(work + "/carried/*.rpm")
    entry = {
        "key": job.key,
        "slurm": slurm_name,
        "pmix": pmix.name if pmix else None,
        "pmix_key": pmix_key,
        "built": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "image": request.container.image if request.container else None,
        "inputs": request.inputs(),
        "files": {file.name: file.sha256 for file in request.files()},
    }
    repository.publish(entry, rpms, os.path.join(work, "stage"), owner, signer)
    for folder in (work, pmix_cache):
        shutil.rmtree(folder, ignore_errors=True)


def _unpack(tree: Tree, sources: Sources, release: str, repository: Repository) -> str:
    tree.unpack(sources)
    name = f"{tree.version}-{release}"
    if repository.find(tree.name.lower(), name):
        raise HostError(
            f"{tree.name} {name} is already published, from other inputs, and hosts may be running it. "
            "Raise slurm_build.release, or leave it out for a time stamp."
        )
    return name


def _earlier_pmix(repository: Repository, key: str, cache: str) -> Optional[_Pmix]:
    """From a published build, or from one whose Slurm then failed."""
    earlier = repository.find("pmix_key", key)
    if earlier:
        packages = {name: sha256 for name, sha256 in earlier["packages"].items() if name.startswith("pmix-")}
        return _Pmix(earlier["pmix"], repository.verified(packages))
    for folder in glob.glob(os.path.join(cache, "[0-9]*")):
        if not repository.find("pmix", os.path.basename(folder)):
            return _Pmix(os.path.basename(folder), glob.glob(os.path.join(folder, "*.rpm")))
    return None


def _keep_pmix(name: str, rpms: Sequence[str], cache: str) -> _Pmix:
    shutil.rmtree(cache, ignore_errors=True)
    os.makedirs(cache + "/partial")
    for rpm in rpms:
        shutil.copy(rpm, cache + "/partial")
    os.rename(cache + "/partial", os.path.join(cache, name))
    return _Pmix(name, glob.glob(os.path.join(cache, name, "*.rpm")))
