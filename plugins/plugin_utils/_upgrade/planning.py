"""The steps on the control node that come before anything is changed. Each may raise a Refusal."""

from dataclasses import replace

from ...module_utils._dnf import BUILT_REPOSITORY
from ...module_utils._versions import release_of
from .._backup import taking
from .._casting import cast
from .._deliveries import Order
from .._discovery import Record
from .._installs import repository_for
from .._inventory import Source
from .._model import cluster_release
from .._operations import check_alone, read_option, surveyed
from .._plan import Plan
from .._planning import latest_surveys
from .._refusal import Refusal, Verdict, by_message
from .._run import DONE, Run
from .._settings import Settings
from .._surveys import Surveys
from . import checks, fetching, services
from .course import Course, describe, make_course, moving_hosts, primary_of
from .journal import Journal, system_of
from .options import read_options
from .scope import Scope, make_scope


def scope(run: Run, variables: Source) -> None:
    """Decide who takes part, and what each is to fetch."""
    options = read_option(run, variables, "slurm_upgrade", read_options)
    surveys = surveyed(run)
    settings = cast(run.get("settings"), surveys.controller_name, cluster_release(run.get("settings"), surveys))
    run.put("settings", settings)
    verdict = Verdict(settings.consent)
    check_alone(run, surveys, "upgrade", verdict)
    verdict.raise_if_refused()
    made = make_scope(settings, surveys, options, _silent(run, settings))
    if not made.journal.is_open and (primary := primary_of(settings, surveys)) != settings.controller:
        raise Refusal(
            f"{settings.controller} is in charge in place of the primary, {primary}. Restart slurmctld there."
        )
    run.put("surveys", surveys)
    run.put("upgrade/scope", made)

    installs = {}
    pinned = made.journal.versions if made.journal.wanted == made.wanted else {}
    for host in made.hosts:
        system, repository = system_of(surveys.of[host]), repository_for(settings, surveys.of[host])
        version = pinned.get(system, made.wanted)
        order = Order(system, version) if repository is BUILT_REPOSITORY else None
        installs[host] = {"repository": repository, "packages": {"versions": [version]}, "order": order}
        run.put("calls/install", installs[host], host)
    # The builder's RPMs then travel as they do for site.yml.
    run.put("plan", Plan(calls={"install": installs}))
    fetching.ask(run, installs, options.packages)
    services.note(run)


def check(run: Run) -> None:
    """Judge what the hosts have fetched, and lay the course."""
    settings: Settings = run.get("settings")
    surveys: Surveys = run.get("surveys")
    made: Scope = run.get("upgrade/scope")
    verdict = Verdict(settings.consent)
    failed = {host: outcome.message for host, outcome in run.outcomes(fetching.FETCH).items() if outcome.status != DONE}
    verdict.errors += by_message((host, why) for host, why in failed.items() if host not in made.down)
    verdict.warnings += by_message((host, why) for host, why in failed.items() if host in made.down)
    verdict.raise_if_refused()

    fetched = fetching.fetched(run)
    new_packages = {host for host, found in fetched.items() if found["pending"]}
    working = {host: found for host, found in fetched.items() if host not in made.down}
    versions = checks.check_versions(surveys, working, verdict)
    doubts, rehearsals = [], {}
    # What was checked before an interruption is not checked again, while slurmctld may be stopped.
    if new_packages and not versions.items() <= made.journal.versions.items():
        doubts = checks.check_config(settings, surveys, working, made.release, verdict)
        checks.check_spank(settings, working, made.release, verdict)
        checks.check_steps(working, made.release, verdict)
        rehearsals = checks.plan_rehearsals(settings, surveys, [host for host in working if host in new_packages])
    _raise_if_refused(verdict, surveys)

    moving = moving_hosts(made, fetched)
    lacking = fetching.plan_plugin(run, list(fetched) if made.journal.is_open else moving)
    begun = (
        made.journal
        if made.journal.is_open
        else Journal(old=surveys.controller["version"], primary=settings.controller)
    )
    journal = replace(
        begun,
        wanted=made.wanted,
        new=fetched[settings.controller]["version"],
        versions=versions,
        further=made.options.packages,
        skipped=sorted({*made.absent, *made.down}),
        is_open=True,
    )
    if moving or made.journal.is_open:
        hosts = sorted({*moving, *lacking})
        databases = Record.of(surveys.memory["record"]).orders.get("database", [])
        run.put("upgrade/course", make_course(settings, made, journal, hosts, new_packages, *databases[:1]))
    for host, details in rehearsals.items():
        run.put("upgrade/rehearse", details, host)
    run.put("upgrade/rehearsers", list(rehearsals))
    run.put("upgrade/doubts", doubts)
    run.put("upgrade/warnings", made.warnings + verdict.warnings)


def decide(run: Run, variables: Source) -> list[str]:
    """Judge the rehearsals, and return the plan in words."""
    settings: Settings = run.get("settings")
    made: Scope = run.get("upgrade/scope")
    verdict = Verdict(settings.consent)
    compiles = run.outcomes(fetching.COMPILE)
    verdict.errors += by_message((host, ended.message) for host, ended in compiles.items() if ended.status != DONE)
    checks.judge_rehearsals(
        settings, run.outcomes("upgrade.rehearse"), run.get("upgrade/doubts"), made.release, verdict
    )
    _raise_if_refused(verdict, run.get("surveys"))
    run.put("upgrade/warnings", run.get("upgrade/warnings") + verdict.warnings)
    course: Course | None = run.get("upgrade/course")
    if course and course.backs_up:
        taking.request(run, variables)
        run.put("upgrade/awaits_backup", True)
    return describe(course, made) if course else []


def _silent(run: Run, settings: Settings) -> dict[str, str]:
    in_run, latest = set(run.hosts_of("survey")), latest_surveys(run)
    return {
        host: latest[host].message if host in in_run else "--limit leaves it out"
        for host in settings.hosts
        if host not in in_run or latest[host].status != DONE
    }


def _raise_if_refused(verdict: Verdict, surveys: Surveys) -> None:
    if verdict.errors and not verdict.wanted_consent and not Journal.of(surveys).is_open:
        running = release_of(surveys.controller["version"])
        verdict.errors.append(f"To change a setting or a script first, run site.yml with -e slurm_version={running}.")
    verdict.raise_if_refused()
