"""Compare the roles' declarations with each image. It takes the place of site.yml's plan."""

from dataclasses import replace
from typing import Any

from ...module_utils._layout import SECRETS
from .. import _configless, _spank_supply
from .._access.checks import is_gated, request_of
from .._declarations import Declarations
from .._discovery import Survey
from .._installs import plan_installs
from .._model import Cluster
from .._plan import Plan
from .._refusal import Refusal, by_message
from .._run import Run
from .._work import Work, compare, describe, empty_work, staged
from .answers import image_surveys
from .model import model
from .settings import Image, with_images

__all__ = ["model", "plan"]


def plan(run: Run) -> list[str]:
    """Return the plan in words."""
    cluster, declared, images, found = run.get("cluster"), run.get("declared"), run.get("images"), image_surveys(run)
    settings = with_images(run.get("settings"), images, cluster.release)
    if settings.control.configless:
        declared.files = _configless.with_stubs(declared.files)
    own = {host: declared.for_roles(settings.hosts[host].roles) for host in found}
    works = {host: _work(found[host], own[host], images[host], cluster) for host in found}
    made = Plan(secrets={file.secret for work in works.values() for file in work.writes if file.secret})
    made.calls = {
        "install": plan_installs(settings, run.get("surveys"), cluster, own),
        "plugin": {host: {} for host in _spank_supply.lacking(settings, found)},
        "apply": {
            host: {
                "work": _call(works[host], found[host]),
                "boot": _boot(own[host], images[host]),
                "access": {"request": request_of(settings) if is_gated(settings, host) else None}
                | {"accounts": images[host].accounts},
            }
            for host in found
        },
    }
    run.put("plan", made)
    for host, call in made.calls["install"].items():
        run.put("calls/install", call, host)
    lines = [
        (host, "install " + ", ".join(call["packages"]["components"])) for host, call in made.calls["install"].items()
    ]
    lines += [(host, "install the Lua SPANK plugin") for host in made.calls["plugin"]]
    return by_message(lines + [(host, describe(work, found[host])) for host, work in works.items() if work])


def _work(survey: Survey, declared: Declarations, image: Image, cluster: Cluster) -> Work:
    """Files and folders only: no service is to start."""
    files = [file for file in declared.files if image.keys or not file.secret]
    digests = {file.path: file.digest() for file in files}
    for file in (file for file in files if file.secret):
        source = cluster.keys.get(str(file.secret))
        if not source or not source.digest:
            raise Refusal(f"slurm_image.keys is set, but neither a variable nor the controller has {file.path}.")
        digests[file.path] = source.digest
    return replace(compare(survey, replace(declared, files=files, services=[]), digests, {}), retire=[])


def _call(work: Work, survey: Survey) -> dict[str, Any]:
    call = next(iter(staged(work, survey, []).values()), empty_work())
    for entry, file in zip(call["files"], work.writes, strict=True):
        entry |= {"content": file.content, "show": not file.quiet and not file.secret}
    return call


def _boot(declared: Declarations, image: Image) -> dict[str, Any]:
    """What the image must and must not have when it boots."""
    keys = {file.path: {"owner": file.owner, "mode": file.mode} for file in declared.files if file.secret}
    return {
        "services": [service.name for service in declared.services],
        "keys": keys,
        "forbidden": sorted({*SECRETS.values(), *keys} - set(keys if image.keys else ())),
    }
