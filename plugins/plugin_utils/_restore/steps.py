"""The steps of a restore that stay on the control node. Each returns the lines to show."""

import sys
from pathlib import Path

from ...module_utils._hostlist import fold
from ...module_utils._versions import UNKNOWN_RELEASE
from .._backup import archive
from .._backup.options import DATABASE, STATE, read_backup, read_restore
from .._backup.workplace import remove_workplace
from .._config_files import Site, config_files
from .._control_keys import Server
from .._failover.lead import check_predecessors
from .._input import Files
from .._inventory import Source
from .._operations import before_any_change, check_alone, failures, read_option, surveyed
from .._planning import answers
from .._refusal import Refusal, Verdict
from .._run import Run
from .._settings import Settings
from .._upgrade.journal import Journal
from .planning import Request, RestorePlan, check_fit, plan_restore
from .stages import looks


def begin(run: Run, variables: Source, files: Files) -> list[str]:
    """Find the archive and verify it."""
    with before_any_change():
        surveys, settings = surveyed(run), run.get("settings")
        backups = read_option(run, variables, "slurm_backup", read_backup)
        options = read_option(run, variables, "slurm_restore", read_restore)
        config = config_files(settings, Site(UNKNOWN_RELEASE, [Server("controller")], False, {}, []))
        cluster = (config.value("ClusterName") or "").lower()
        path = _find(options.archive, backups.folder, cluster, files)
        targets = dict(zip((STATE, DATABASE), [surveys.controller_name, *settings.orders["database"]], strict=False))
        if options.only and options.only not in targets:
            raise Refusal("slurm_restore.only is database, but the group slurm_database is empty; put a host in it.")
        targets = {what: host for what, host in targets.items() if options.only in (None, what)}
        journal, state_folder = Journal.of(surveys), config.value("StateSaveLocation") or ""
        upgrade = journal.command if journal.is_open else None
        request = Request(path, archive.verify(path), options, state_folder, targets, upgrade)

        verdict = Verdict(settings.consent)
        check_alone(run, surveys, "upgrade" if upgrade else "restore", verdict)
        check_fit(request, settings, surveys, cluster, verdict)
        if DATABASE in targets and (others := settings.orders["database"][1:]):
            verdict.errors.append(
                f"slurmdbd on {fold(others)} could work on a half loaded database. "
                "Stop it, and take it out of slurm_database until the restore is done."
            )
        if left_out := set(settings.hosts) - set(run.hosts_of("survey")):
            verdict.errors.append(f"--limit leaves out {fold(left_out)}, but a restore concerns every host.")
        elif lost := _servers(settings) - set(surveys.of):
            verdict.errors.append(
                f"{fold(lost)} did not answer, but every controller and the database host must. "
                "Take one that is gone for good out of the inventory."
            )
        elif STATE in targets:
            check_predecessors(surveys, [surveys.of[host]["hostname"] for host in surveys.locks], verdict)
        verdict.raise_if_refused()
    run.put("backup-options", backups)
    run.put("restore", request)
    return [f"Verified {path}: {request.contents.describe()}."]


def plan(run: Run, variables: Source, files: Files) -> list[str]:
    with before_any_change():
        if _servers(run.get("settings")) - set(looks(run)):
            raise Refusal("\n".join(failures(run, "restore.look")))
        return _plan(run).summary


def plan_again(run: Run, variables: Source, files: Files) -> list[str]:
    """After a further look at a live cluster. The lock is held, so a refusal waits for the end of the run."""
    if not run.hosts_of("restore.hold") and not run.hosts_of("restore.look_again"):
        return []
    said = run.get("restore-plan").summary
    try:
        return [line for line in _plan(run).summary if line not in said]
    except Refusal as refusal:
        run.put("restore-refusal", str(refusal))
        return []


def hand_over(run: Run, variables: Source, files: Files) -> list[str]:
    """Fail, or leave the rest to site.yml."""
    this, upgrade = run.get("run"), run.get("restore").upgrade
    remove_workplace(run.get("backup-options").folder, this["holder"]["pid"])
    stages = ("lock", "hold", "send", "stop", "place", "end", "unlock")
    if failed := [*filter(None, [run.get("restore-refusal")]), *failures(run, *("restore." + one for one in stages))]:
        half_done = "The restore is half done. Mend the cause and run it again."
        raise Refusal("\n".join([half_done if run.hosts_of("restore.stop") else "Nothing was changed.", *failed]))
    if upgrade and not this["check_mode"]:
        done = "The dump is in place. To load and convert it" if run.hosts_of("restore.place") else "To go on"
        raise Refusal(f"The upgrade is still half done. {done}: {upgrade}")
    # In check mode, the plays of site.yml then find no hosts.
    run.reset()
    if this["check_mode"]:
        rest = (
            "leave the dump for the upgrade to load" if upgrade else "go on with site.yml, to install and start Slurm"
        )
        return [f"Check mode: nothing was changed. A real run would {rest}."]
    return [
        "The backup is in place. site.yml now installs what is missing, loads the database and starts the daemons. "
        "If it stops, mend the cause and run either playbook again."
    ]


def _plan(run: Run) -> RestorePlan:
    settings = run.get("settings")
    verdict = Verdict(settings.consent)
    made = plan_restore(run.get("restore"), settings, answers(run), looks(run), verdict)
    verdict.raise_if_refused()
    run.put("restore-plan", made)
    return made


def _find(named: str | None, folder: Path, cluster: str, files: Files) -> Path:
    if named:
        return folder / named if (folder / named).is_file() else files.find(named, "slurm_restore.archive", sys.maxsize)
    found = archive.archives_in(folder, cluster)
    if not found:
        raise Refusal(f"{folder} (slurm_backup.folder) has no backup of {cluster}; name one in slurm_restore.archive.")
    return found[-1]


def _servers(settings: Settings) -> set[str]:
    return {host.name for role in ("controller", "database") for host in settings.having(role)}
