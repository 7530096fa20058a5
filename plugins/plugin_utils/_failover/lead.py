"""Choose the controller that a run works through, and judge the others."""

from ...module_utils._client import DOWN, IN_CHARGE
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
        survey = surveys[host]
        has_run = "slurmctld" in survey["manifest"]["services"] or survey["services"]["slurmctld"]["active"]
        return not is_in_charge(survey), not has_run, order.index(host) if host in order else len(order)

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
