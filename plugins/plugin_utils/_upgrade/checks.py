"""Judge the new Slurm against the live cluster, once the hosts have fetched it."""

from collections import defaultdict
from typing import Any

from ...module_utils._check import ERROR, UNKNOWN_TO_TABLES, Finding, check_files, host_needs
from ...module_utils._hostlist import fold
from ...module_utils._layout import CONFIG_FOLDER
from ...module_utils._versions import release_of
from ...module_utils._words import abridged
from .. import _lua_checks, _lua_rehearsals
from .._policy_tests import PLAIN_TESTS
from .._refusal import Verdict, by_message
from .._rehearsals import describe_job
from .._run import DONE, Outcome
from .._settings import Settings
from .._surveys import Surveys
from . import releases
from .journal import system_of

Fetched = dict[str, dict[str, Any]]
_MOST_JOBS_SHOWN = 20


def check_versions(surveys: Surveys, fetched: Fetched, verdict: Verdict) -> dict[str, str]:
    """Return each system's packages."""
    offers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for host, found in fetched.items():
        offers[system_of(surveys.of[host])][found["version"]].append(host)
    for hosts_by_version in offers.values():
        if len(hosts_by_version) > 1:
            listing = "; ".join(f"{fold(hosts)} {version}" for version, hosts in hosts_by_version.items())
            verdict.errors.append(
                f"Hosts of one kind would get different packages: {listing}. Give them the same repositories, "
                "or name the whole version in slurm_version."
            )
    return {system: next(iter(hosts_by_version)) for system, hosts_by_version in offers.items()}


def check_config(settings: Settings, surveys: Surveys, fetched: Fetched, release: str, verdict: Verdict) -> list[str]:
    """The files stay as they are, so they must suit both releases. Return the doubts that a rehearsal can settle."""
    texts = {f"{CONFIG_FOLDER}/{name}": text for name, text in surveys.memory["texts"].items() if text}
    known = set(check_files(texts, release_of(surveys.controller["version"] or release)))
    doubts: list[str] = []
    for finding in (finding for finding in check_files(texts, release) if finding not in known):
        found = doubts if finding.rule in UNKNOWN_TO_TABLES else verdict.errors
        (found if finding.severity == ERROR else verdict.warnings).append(_place(finding, release))
    needs = [need for need in host_needs(texts, release) if need.kind == "plugin"]
    verdict.errors += by_message(
        (host, f"{need.key} needs the plugin {need.name}, which the new packages lack. Set it to something else.")
        for host, found in fetched.items()
        for need in needs
        if need.name in found["lost_plugins"] and need.role in settings.hosts[host].roles
    )
    _lua_checks.check(settings, release, verdict, hosts_follow=True)
    return doubts


def check_spank(settings: Settings, fetched: Fetched, release: str, verdict: Verdict) -> None:
    optional = {plugin.path for plugin in settings.spank_plugins if not plugin.required}
    found: dict[bool, list[tuple[str, str]]] = {True: [], False: []}
    for host, own in fetched.items():
        for path, built_for in own["spank"].items():
            if built_for not in (None, release):
                words = f"the SPANK plugin {path} is built for Slurm {built_for}, so {release} will not load it."
                mend = " Offer a rebuilt package and name it in slurm_upgrade.packages, or make the plugin optional."
                found[path in optional].append((host, words if path in optional else words + mend))
    verdict.warnings += by_message(found[True])
    verdict.errors += by_message(found[False])


def check_steps(fetched: Fetched, release: str, verdict: Verdict) -> None:
    """A job keeps the slurmstepd that it began with, through any number of upgrades."""
    doomed: dict[tuple[str, str], list[str]] = defaultdict(list)
    for host, found in fetched.items():
        for job, protocol in found["steps"].items():
            if not releases.can_follow(old := releases.release_of_protocol(protocol), release):
                doomed[job, old].append(host)
    lines = [f"  {job} on {fold(hosts)} began under Slurm {old}" for (job, old), hosts in sorted(doomed.items())]
    heading = f"Slurm {release} cannot talk to the slurmstepd of these jobs, and would end them. Wait for them:"
    verdict.harm(["job_loss:" + job for job, __ in doomed], _listed(heading, lines))


def plan_rehearsals(settings: Settings, surveys: Surveys, moving: list[str]) -> dict[str, dict[str, Any]]:
    """slurmdbd, the slurmctld in charge with the policy's tests, and one slurmd of each kind."""
    calls, kinds = {}, set()
    for name in moving:
        host, survey, daemons = settings.hosts[name], surveys.of[name], []
        if "database" in host.roles:
            daemons.append("slurmdbd")
        if name == settings.controller:
            daemons.append("slurmctld")
        if "compute" in host.roles and survey["services"]["slurmd"]["active"]:
            kind = (system_of(survey), repr({**survey["hardware"], "RealMemory": 0}), "served" in host.roles)
            daemons += [] if kind in kinds else ["slurmd"]
            kinds.add(kind)
        tests = (settings.policy.tests or PLAIN_TESTS) if "slurmctld" in daemons and settings.policy.scripts else []
        if daemons:
            trials = [test.trial._asdict() for test in tests]
            calls[name] = {"daemons": daemons, "node_name": host.node_name, "trials": trials}
    return calls


def judge_rehearsals(
    settings: Settings, outcomes: dict[str, Outcome], doubts: list[str], release: str, verdict: Verdict
) -> None:
    is_settled = True
    for host, outcome in outcomes.items():
        if outcome.status != DONE:
            verdict.errors.append(f"{host}: the rehearsal failed: {outcome.message}")
            continue
        for daemon, result in outcome.results[0]["verdicts"].items():
            is_settled &= not (result["fatal"] or result["unable"])
            _judge_daemon(f"{daemon} {release} on {host}", result, "unrehearsed:" + host, verdict)
        if tested := outcome.results[0]["policy"]:
            own = Verdict(settings.consent)
            _lua_rehearsals.judge_tests(settings, tested, not is_settled, own)
            verdict.warnings += own.warnings
            if own.errors:
                verdict.harm(["untested:" + host], "\n".join([f"Under Slurm {release}:", *own.errors]))
    verdict.errors += [] if is_settled else doubts


def _judge_daemon(name: str, result: dict[str, Any], consent: str, verdict: Verdict) -> None:
    if result["fatal"]:
        verdict.errors.append(
            _listed(f"{name} would not start:", ["  " + line for line in result["fatal"].split("\n")])
        )
    elif result["unable"] and name.startswith("slurmctld") and result["jobs"] != 0:
        verdict.harm(
            [consent], f"{name} cannot be rehearsed, so nothing shows that the jobs are safe: {result['unable']}"
        )
    elif result["unable"]:
        verdict.warnings.append(f"{name} cannot be rehearsed: {result['unable']}")
    elif jobs := result["ended"]:
        harms = ["job_loss:" + job["id"].split("_")[0].split("+")[0] for job in jobs]
        verdict.harm(harms, _listed(f"{name} would end these jobs:", ["  " + describe_job(job) for job in jobs]))


def _place(finding: Finding, release: str) -> str:
    return f"For Slurm {release}, {finding.file}{f', line {finding.line}' if finding.line else ''}: {finding.message}"


def _listed(heading: str, lines: list[str]) -> str:
    return "\n".join([heading, *abridged(lines, _MOST_JOBS_SHOWN)])
