"""The steps of a rotation that stay on the control node. Each returns the lines to show."""

from ...module_utils._hostlist import fold
from .._input import Files
from .._inventory import Source
from .._operations import before_any_change, check_alone, read_option, surveyed
from .._refusal import Refusal, Verdict, by_message
from .._run import Run
from .._secrets import TITLES
from . import stages
from .options import read_options
from .planning import Rotation, plan_rotation

_HOW = {
    "munge_key": "All hosts switch at one moment. Around it slurmctld is stopped for a few seconds; jobs run on.",
    "auth_key": "In three rounds the daemons accept the new key, sign with it, and forget the old one.",
    "jwt_key": "Warning: every token that has been issued stops working. Users get new ones with `scontrol token`.",
}


def plan(run: Run, variables: Source, files: Files) -> list[str]:
    with before_any_change():
        surveys, settings = surveyed(run), run.get("settings")
        options = read_option(run, variables, "slurm_rotate_keys", read_options)
        verdict = Verdict(settings.consent)
        check_alone(run, surveys, "rotate_keys", verdict)
        verdict.raise_if_refused()
        rotation = plan_rotation(options, settings, surveys, run.get("run")["holder"]["id"], verdict)
        verdict.raise_if_refused()
    if not rotation:
        return [
            "Nothing needs to change: the key that the variables supply is in use. To rotate it, supply a new one, "
            "or supply none to have one made."
        ]
    run.put("rotation", rotation)
    run.put("rotation-brief", rotation.brief())
    origin = "the one that a run began with" if rotation.is_resumed else "yours" if rotation.digest else "a random one"
    return [f"{fold(rotation.roles)}: replace the {TITLES[rotation.name]} with {origin}.", _HOW[rotation.name]]


def report(run: Run, variables: Source, files: Files) -> list[str]:
    rotation: Rotation | None = run.get("rotation")
    if not rotation:
        return []
    title = TITLES[rotation.name]
    notes = [f"Warning: down, and left for the next site.yml: {fold(rotation.skipped)}"] if rotation.skipped else []
    if run.get("run")["check_mode"]:
        return [*notes, "Check mode: nothing was changed."]
    if failed := stages.troubles(run, stages.PREPARING + stages.CHANGING):
        heading = "The rotation is half done. Mend the cause and run it again; site.yml refuses until then."
        raise Refusal("\n".join(["Nothing was changed." if stages.is_called_off(run) else heading, *failed]))
    verified = run.get("outcomes/rotation.verify", run.get("run")["controller"]).results[0]
    if faults := by_message([*verified["faults"].items(), *verified["rejected"].items()]):
        raise Refusal("\n".join([f"Every host has the new {title}, but not all work. Run site.yml.", *faults]))
    if late := [host for host, outcome in run.outcomes("rotation.catch_up").items() if outcome.results[0]["is_late"]]:
        notes.append(
            f"Warning: {fold(late)} missed the moment and switched later. Slurm may still list a job that ended there "
            "meanwhile as running: cancel it."
        )
    if run.get("settings").supplied_keys.get(rotation.name, rotation.digest) != rotation.digest:
        notes.append(
            "Warning: that was the key of the run that was interrupted. Run again for the one that you supply."
        )
    left = stages.troubles(run, ["end", "end_lead", "unlock"])
    return [
        *notes,
        *("Warning: not tidied up: " + line for line in left),
        f"The {title} is replaced, and the cluster works.",
    ]
