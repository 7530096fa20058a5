"""The cluster that the images are for: as its controller knows it, or from the inventory alone."""

from dataclasses import replace
from typing import Any

from ...module_utils._versions import OLDEST_RELEASE, is_within, release_of
from .. import _planning
from .._changes import actions_for
from .._checks import has_library
from .._declarations import Declarations
from .._discovery import Record, Survey
from .._gpus.lines import assumed_gpus
from .._identity import KeySource, choose_account
from .._model import Cluster, assumed_files, check_offline, cluster_release, sources_of, told_to_roles
from .._refusal import Refusal, Verdict, by_message
from .._run import Run
from .._settings import Settings
from .._spank_supply import check as check_spank
from .._surveys import Surveys
from .answers import among_themselves, image_surveys, need_for_controller
from .settings import with_images


def model(run: Run) -> dict[str, Any]:
    """Like that of site.yml, it returns what the roles need to know."""
    found, verdict = image_surveys(run), Verdict()
    if not found:
        raise Refusal("No image could be prepared.")
    if run.hosts_of("consult"):
        cluster, controllers = _asked(run)
        # No directory answers inside an image, so it gets a local account with the same numbers.
        account = controllers.controller["account"]
        lead = controllers.controller | {"account": account and account | {"local": True}}
        surveys = Surveys(found | {controllers.controller_name: lead}, controllers.controller_name)
    else:
        surveys = among_themselves(found)
        cluster = _assumed(run.get("settings"), surveys)
    own = with_images(run.get("settings"), run.get("images"), cluster.release)
    cluster = replace(cluster, account=choose_account(own, surveys, verdict))
    verdict.errors += by_message(
        (host, why) for host in found for why in _objections(own, found[host], cluster.release)
    )
    check_spank(own, found, verdict)
    verdict.raise_if_refused()
    run.put("surveys", surveys)
    run.put("cluster", cluster)
    run.put("declared", Declarations())
    return cluster.for_roles


def _asked(run: Run) -> tuple[Cluster, Surveys]:
    try:
        _planning.model(run)
    except Refusal as refusal:
        raise Refusal(f"{refusal}\nThe controller was asked because {need_for_controller(run)}.") from None
    cluster, surveys = run.get("cluster"), run.get("surveys")
    if cluster.changes or not surveys.established:
        state = "differs from its inventory" if surveys.established else "has not been deployed"
        raise Refusal(f"The cluster {state}, so its nodes would not match it. Run hpcops.slurm.site first.")
    return replace(cluster, warnings=[]), surveys


def _assumed(settings: Settings, surveys: Surveys) -> Cluster:
    release = cluster_release(settings, surveys)
    if release < OLDEST_RELEASE:
        raise Refusal(
            f"{surveys.controller_name} would have Slurm {release}, but {OLDEST_RELEASE} or later is needed. "
            "Name a repository in slurm_repository, or add a slurm_builder host."
        )
    files = assumed_files(settings, release)
    supplied = settings.supplied_keys | {path: secret.digest for path, secret in settings.extras.files.secrets.items()}
    actions: dict[str, list[str]] = actions_for([], release) | {"sackd": [], "slurmrestd": []}
    return Cluster(
        release=release,
        account={},
        keys={name: KeySource(digest) for name, digest in supplied.items()},
        record=Record(),
        unseen=[],
        lost_gpus={},
        sources=sources_of(settings, files, assumed_gpus(settings), {}),
        changes=[],
        doubts=[],
        harms=[],
        warnings=check_offline(settings),
        longest_pause=0,
        for_roles=told_to_roles(settings, Surveys({}, settings.controller), files, actions, release, {}),
    )


def _objections(settings: Settings, survey: Survey, release: str) -> list[str]:
    if survey["running"]:
        return [f"it runs {', '.join(survey['running'])}, so it is a live host, not an image. Stop them, if it is one."]
    if not (version := survey["version"]):
        return []
    if release_of(version) != release or not is_within(version, settings.version or release):
        wanted = settings.version or release
        return [f"it has Slurm {version}, not {wanted}, and no installed Slurm is changed; start from a fresh root."]
    return [
        f"slurm_spank_plugins names {plugin.path}, which is missing here; add its package to slurm_extra_packages."
        for plugin in settings.spank_plugins
        if plugin.required
        and not has_library(survey, plugin.path)
        and set(settings.extra_packages) <= set(survey["packages"])
    ]
