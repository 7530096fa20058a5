"""Lua's part in the rehearsal stage: hosts check the scripts that they are about to get, and the policy is tested."""

import re
from typing import Any

from ..module_utils._check import ERROR, Finding
from ..module_utils._layout import CONFIG_FOLDER
from . import _lua_checks
from ._lua_checks import PLUGSTACK
from ._policy import TESTS_RECORD
from ._policy_tests import PLAIN_TESTS, failure
from ._refusal import Verdict, by_message
from ._run import DONE, Outcome
from ._settings import Settings
from ._surveys import Surveys, is_member
from ._work import Work

MODULE = "lua_rehearse"
_LOADS = re.compile(r"\b(require|dofile|loadfile|loadlib)\b")


def plan(
    settings: Settings, surveys: Surveys, works: dict[str, Work], calls: dict[str, dict[str, Any]], broken: set[str]
) -> None:
    """Add to the stage's calls.

    A host answers for itself where it may lack a library that others have, or may have plugins of its own and jobs.
    Otherwise one host answers for all of its kind.
    """
    policy, subjects = settings.policy, _lua_checks.subjects(settings)
    has_plugins = bool(settings.spank_plugins or settings.spank_lua.scripts)
    loaders = {subject.path for subject in subjects if subject.modules or _LOADS.search(subject.main.text)}
    kinds = set()
    for name, work in works.items():
        survey = surveys.of[name]
        if not survey["version"]:
            continue
        writes = [file.path for file in work.writes if file.path.startswith(CONFIG_FOLDER + "/") and not file.secret]
        # A script is written whenever one of its modules is.
        scripts = [subject.path for subject in subjects if subject.path in writes]
        stack = has_plugins and any(path.startswith(PLUGSTACK) for path in writes)
        tests = (name == settings.controller and bool(policy.scripts)) and (
            "slurmctld" in calls.get(name, {}).get("daemons", ())
            or TESTS_RECORD in (*work.removals, *(file.path for file in work.writes))
        )
        is_particular = not loaders.isdisjoint(scripts) or (stack and (settings.spank_plugins or is_member(survey)))
        kind = (survey["platform"], survey["version"], *survey["plugins"], *scripts, stack, name in broken)
        if tests or ((scripts or stack) and (is_particular or kind not in kinds)):
            kinds.add(kind)
            removals = [path for path in work.removals if path.startswith(CONFIG_FOLDER + "/")]
            call = calls.setdefault(name, {"daemons": [], "writes": writes, "removals": removals})
            call["lua"] = {"scripts": scripts, "stack": stack, "tests": tests}


def arguments(settings: Settings, wanted: dict[str, Any], files: dict[str, str | None]) -> dict[str, Any]:
    """`files` are those that the host is about to get or lose."""
    stack = {path: text or "" for path, text in files.items() if path.startswith(PLUGSTACK)}
    plugin_folders = settings.config.single.get("plugindir")
    tests = (settings.policy.tests or PLAIN_TESTS) if wanted["tests"] else []
    return {
        "scripts": [{"kind": one.kind, "arguments": one.arguments()} for one in _subjects(settings, wanted)],
        "plugstack": {
            "path": PLUGSTACK,
            "files": stack,
            "plugin_dirs": plugin_folders and plugin_folders.value.split(":"),
        }
        if wanted["stack"]
        else None,
        "trials": [test.trial._asdict() for test in tests],
        "files": files if tests else {},
    }


def judge(
    settings: Settings,
    outcomes: dict[str, Outcome],
    calls: dict[str, dict[str, Any]],
    broken: set[str],
    said: list[str],
    verdict: Verdict,
) -> None:
    """A `broken` host stops no run. The warnings that are `said` already are not repeated for each host."""
    found: dict[bool, list[tuple[str, str]]] = {True: [], False: []}
    for host, outcome in outcomes.items():
        if not (wanted := calls[host].get("lua")):
            continue
        if outcome.status != DONE:
            if wanted["tests"]:
                judge_tests(settings, {"unable": outcome.message}, False, verdict)
            found[False].append((host, f"its Lua scripts and SPANK plugins could not be checked: {outcome.message}"))
            continue
        *daemons, result = outcome.results
        findings = _lua_checks.describe_stack(settings, [Finding(**one) for one in result["plugstack"]])
        for subject, own in zip(_subjects(settings, wanted), result["scripts"], strict=True):
            findings += [(finding, subject.describe(finding)) for finding in (Finding(**one) for one in own)]
        counts = host == settings.controller or host not in broken
        for finding, message in findings:
            if message not in said:
                found[finding.severity == ERROR and counts].append((host, message))
        if result["policy"]:
            judge_tests(settings, result["policy"], any(daemon["fatal"] for daemon in daemons), verdict)
    verdict.errors += by_message(found[True])
    verdict.warnings += by_message(found[False])


def _subjects(settings: Settings, wanted: dict[str, Any]) -> list[_lua_checks.Subject]:
    return [subject for subject in _lua_checks.subjects(settings) if subject.path in wanted["scripts"]]


def judge_tests(settings: Settings, report: dict[str, Any], is_refused: bool, verdict: Verdict) -> None:
    policy, host = settings.policy, settings.controller
    if report["unable"]:
        message = f"The policy cannot be tested on {host}: {report['unable']}"
        if policy.tests:
            verdict.harm(["untested:" + host], message)
        else:
            verdict.warnings.append(message)
    elif report["fatal"]:
        if not is_refused:
            words = report["fatal"].replace("\n", "\n  ")
            verdict.errors.append(f"slurmctld on {host} would not start for the policy tests:\n  {words}")
    else:
        tests = policy.tests or PLAIN_TESTS
        failures = [text for pair in zip(tests, report["results"], strict=False) if (text := failure(*pair))]
        # The plain tests mostly meet one and the same fault.
        verdict.errors += failures if policy.tests else failures[:1]
        if policy.tests and (left := len(tests) - len(report["results"])):
            verdict.errors.append(f"{left} later tests were not run.")
