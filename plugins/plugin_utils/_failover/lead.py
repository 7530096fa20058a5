"""Choose the controller that a run works through, and judge the others."""

from ...module_utils._client import DOWN, IN_CHARGE, name_of
from .._discovery import Record, Survey
from .._refusal import Verdict
from .._settings import Settings
from .._surveys import Surveys, is_member


def choose_lead(listed: list[str], surveys: dict[str, Survey]) -> str:
    """The one in charge, else the foremost that has been a controller, else the first that answered."""
    answered = [host for host in listed if host in surveys]
    orders = (Record.of(surveys[host]["memory"]["record"]).orders.get("controller") for host in answered)
    order = next(filter(None, orders), [])

    def rank(host: str) -> tuple[bool, bool, int]:
        place = order.index(host) if host in order else len(order)
        return not is_in_charge(surveys[host]), not _has_been_controller(surveys[host]), place

    return min(answered, key=rank, default=listed[0])


def is_in_charge(survey: Survey) -> bool:
    states = survey["controller"]["controllers"]
    return bool(states.get(survey["hostname"]) == IN_CHARGE if states else survey["controller"]["nodes"] is not None)


def check_controllers(settings: Settings, surveys: Surveys, wanted: list[str], verdict: Verdict) -> None:
    """`wanted` holds the hostnames of the new config's SlurmctldHost lines."""
    lead = surveys.controller
    for hostname, state in lead["controller"]["controllers"].items():
        leaver = next((host for host, survey in surveys.of.items() if survey["hostname"] == hostname), None)
        if state == IN_CHARGE and hostname != lead["hostname"]:
            verdict.errors.append(
                f"slurmctld on {hostname} is in charge, but that host did not answer or is not in slurm_controller. "
                "Reach it, or stop its slurmctld and wait for the next controller to take over."
            )
        elif state != DOWN and hostname not in wanted and not leaver:
            verdict.errors.append(
                f"{hostname} is no controller any more, but its slurmctld stands by and could take over with the old "
                "config. Run there first: systemctl disable --now slurmctld"
            )
    check_predecessors(surveys, wanted, verdict)
    if absent := [host.name for host in settings.having("standby") if host.name not in surveys.of]:
        verdict.warnings.append(
            f"The controller {', '.join(absent)} did not answer. If the config changes meanwhile, its slurmctld will "
            "not start until site.yml has reached it; one that is running keeps the old config."
        )


def unproven(settings: Settings, surveys: Surveys, is_moving: bool) -> list[str]:
    """The other controllers that have yet to show that they see the lead's state."""
    others = [host.name for host in settings.having("standby") if host.name in surveys.of]

    def is_proven(survey: Survey) -> bool:
        sees_state = list(survey["controller"]["state"].values()) == list(
            surveys.controller["controller"]["state"].values()
        )
        return is_member(survey) and "slurmctld" in survey["manifest"]["services"] and sees_state

    return [host for host in others if is_moving or not is_proven(surveys.of[host])]


def check_predecessors(surveys: Surveys, wanted: list[str], verdict: Verdict) -> None:
    """A host that is new as a controller has not asked those that it replaces. Slurm does not lock its state."""
    lead, keys = surveys.controller, surveys.keys_in_use
    if _has_been_controller(lead) or not surveys.memory["record"]:
        return
    listed = keys.get("slurmctldhost") or keys.get("controlmachine", "")
    accounted_for = {"", *wanted, *lead["controller"]["controllers"]}
    for hostname in (name for name in map(name_of, listed.split("; ")) if name not in accounted_for):
        old = next((survey for survey in surveys.of.values() if survey["hostname"] == hostname), None)
        danger = f"{surveys.controller_name} would replace the controller {hostname}, and two must never use one state."
        mend = "Run there first: systemctl disable --now slurmctld"
        if not old:
            verdict.harm(
                ["old_controller:" + hostname],
                f"{danger} This run cannot see whether its slurmctld still runs. {mend}, or make sure that the host "
                "stays off.",
            )
        elif old["services"]["slurmctld"]["active"]:
            verdict.errors.append(f"{danger} Its slurmctld still runs. {mend}")


def _has_been_controller(survey: Survey) -> bool:
    return bool("slurmctld" in survey["manifest"]["services"] or survey["services"]["slurmctld"]["active"])
