"""What the images have said of themselves, and whether the controller must be asked too."""

from .._control_keys import secrets_needed
from .._discovery import Survey
from .._model import cluster_release
from .._run import DONE, Outcome, Run
from .._surveys import Surveys
from .settings import with_images

STAGES = [f"image.{step}" for step in ("survey", "install", "compile", "plugin", "apply")]
_KEYS_OF_NODES = frozenset({"munge_key", "auth_key"})


def troubles(run: Run) -> dict[str, Outcome]:
    return {
        host: outcome for stage in STAGES for host, outcome in run.outcomes(stage).items() if outcome.status != DONE
    }


def image_surveys(run: Run) -> dict[str, Survey]:
    """The last survey of each image with which nothing has gone wrong."""
    failed = troubles(run)
    return {
        host: result["survey"]
        for stage in STAGES
        for host, outcome in run.outcomes(stage).items()
        for result in outcome.results
        if "survey" in result and host not in failed
    }


def among_themselves(found: dict[str, Survey]) -> Surveys:
    """With no controller at hand, an image that has Slurm sets the version for the others."""
    first = min(found, key=lambda host: (not found[host]["version"], host))
    return Surveys(found | {first: found[first] | {"controller": {}}}, first)


def need_for_controller(run: Run) -> str | None:
    settings, images, found = run.get("settings"), run.get("images"), image_surveys(run)
    if not found:
        return None
    hosts = with_images(settings, images, cluster_release(settings, among_themselves(found))).hosts
    unsupplied = _KEYS_OF_NODES.intersection(secrets_needed(settings)) - set(settings.supplied_keys)
    for name in found:
        if images[name].ask_controller:
            return f"{name} has slurm_image.ask_controller"
        if "configured" in hosts[name].roles:
            return f"{name} is not configless, so it needs the cluster's slurm.conf"
        if images[name].keys and unsupplied:
            return f"{name} is to get the key, which slurm_{min(unsupplied)} does not supply"
    return None
