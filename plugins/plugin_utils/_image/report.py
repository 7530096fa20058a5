"""The last words of image.yml."""

from ...module_utils._hostlist import fold
from .._progress import Progress
from .._refusal import by_message
from .._report import Report
from .answers import image_surveys, troubles


def report(progress: Progress) -> Report:
    run = progress.run
    failed = {host: outcome.message for host, outcome in troubles(run).items()}
    if progress.refusal:
        installed = run.hosts_of("image.install")
        heading = (
            f"Nothing was changed, beyond the packages in {fold(installed)}." if installed else "Nothing was changed."
        )
        return Report(failure=[heading, progress.refusal, *by_message(failed.items())])
    if progress.check_mode:
        result = Report(summary=["Check mode: nothing was changed."])
    else:
        failed = dict.fromkeys(progress.plan.calls["install"], "its Slurm needs further packages; run again.") | failed
        ready = [host for host in image_surveys(run) if host not in failed]
        result = Report(summary=by_message((host, _contents(progress, host)) for host in ready))
    result.warnings = progress.cluster.warnings + _assumptions(progress)
    result.failure = [f"{fold(failed)} could not be prepared.", *by_message(failed.items())] if failed else []
    return result


def _contents(progress: Progress, host: str) -> str:
    boot, version = progress.plan.calls["apply"][host]["boot"], progress.run.get("surveys").of[host]["version"]
    keys = ", ".join(boot["keys"])
    custody = (
        f"It holds {keys}: keep it private" if progress.run.get("images")[host].keys else f"It needs {keys} at boot"
    )
    return f"ready, with Slurm {version}, and {' and '.join(boot['services'])} enabled. {custody}."


def _assumptions(progress: Progress) -> list[str]:
    if progress.run.hosts_of("consult"):
        return []
    cluster = progress.cluster
    return [
        f"The controller was not asked. It must answer at {cluster.for_roles['conf_server']}, run this Slurm or a "
        f"later one, and give {cluster.account['name']} the UID {cluster.account['uid']}. "
        "To take all three from it, set slurm_image.ask_controller."
    ]
