"""Policy tests: read them, and compare what each expects with what the rehearsed controller did."""

import re
import shlex
from dataclasses import dataclass, field
from typing import Any

from ..module_utils._check.values import seconds
from ..module_utils._rehearsal.policy import Trial
from ..module_utils._rehearsal.replies import ACCEPT, REJECT, UNSENT
from . import _input, _lines
from ._refusal import BadInput, Verdict

MAX_TESTS = 1000
_COMMANDS = ("sbatch", "srun", "salloc")
_KEYS = [*_COMMANDS, "script", "user", "modify", "modify_user", "expect", "message", "job"]
# With these a command would wait for the job, or not say which job it made.
_UNTESTABLE = ("--wait", "--test-only", "--quiet", "-Q")
_TIME_FIELDS = ("timelimit", "timemin", "delayboot")
_UNSET = ("", "(null)", "N/A")
_WORDS = {ACCEPT: "accepted", REJECT: "rejected"}

Expected = str | bool | None


@dataclass(frozen=True)
class PolicyTest:
    where: str
    trial: Trial
    # None takes either verdict.
    expect: str | None = None
    message: str = ""
    job: dict[str, Expected] = field(default_factory=dict)

    @property
    def title(self) -> str:
        trial = self.trial
        words = shlex.join([trial.command, *trial.options]) + (f" as {trial.user}" if trial.user else "")
        if trial.modify:
            words += ", then scontrol update " + shlex.join(trial.modify)
            words += f" as {trial.modify_user}" if trial.modify_user else ""
        return f"{self.where} ({words})"


# They stand in where no tests are given, and fail only a script that goes wrong.
PLAIN_TESTS = [
    PolicyTest("A plain request", trial)
    for trial in (
        Trial("sbatch", [], modify=["Comment=changed"]),
        Trial("sbatch", ["--time=10", "--nodes=1", "--ntasks=1", "--mem=1M"], modify=["TimeLimit=5"]),
        Trial("sbatch", ["--time=10"], "root", modify=["TimeLimit=5"]),
        Trial("srun", ["--time=10"]),
    )
]


def read_tests(value: Any, where: str, verdict: Verdict) -> list[PolicyTest]:
    if isinstance(value, list) and len(value) > MAX_TESTS:
        raise BadInput(f"{where} has {len(value)} tests; keep it to {MAX_TESTS}.")
    return _lines.each(value, where, _test, verdict)


def _test(item: Any, where: str) -> PolicyTest:
    fields = _input.record(item, where, _KEYS, ["expect"])
    expect = _input.text(fields["expect"], where + ".expect", "(?i)accept|reject", "accept or reject").lower()
    trial = _trial(fields, where)
    wanted = _input.mapping(fields.get("job"), where + ".job")
    job = {key: _expected(key, value, f"{where}.job.{key}") for key, value in wanted.items()}
    if job and expect == REJECT and not trial.modify:
        raise BadInput(f"{where} expects a rejection, which leaves no job to look at; remove job.")
    message = _input.text(fields.get("message", ""), where + ".message", r"(?s).*", "text")
    return PolicyTest(where, trial, expect, message, job)


def _trial(fields: dict[str, Any], where: str) -> Trial:
    commands = [command for command in _COMMANDS if command in fields]
    if len(commands) != 1:
        raise BadInput(f'{where} needs one of sbatch, srun and salloc; for a job with no options, give sbatch: "".')
    (command,) = commands
    options = _words(fields[command], f"{where}.{command}")
    for option in options:
        if option in _UNTESTABLE or (command, option) == ("sbatch", "-W"):
            raise BadInput(f"{where}.{command} has {option}, which hides the result from the test; remove it.")
    modify = _words(fields.get("modify", ""), where + ".modify")
    if ("modify" in fields or "modify_user" in fields) and not (modify and all("=" in word for word in modify)):
        given = _input.shown(fields.get("modify"))
        raise BadInput(f"{where}.modify is {given}; make it what `scontrol update` takes, such as TimeLimit=20.")
    user, modify_user = (
        _input.text(fields[key], f"{where}.{key}", r"[^\s:\x00-\x1f]+", "a user's name") if key in fields else ""
        for key in ("user", "modify_user")
    )
    trial = Trial(command, options, user, modify=modify, modify_user=modify_user)
    if "script" not in fields:
        return trial
    if command != "sbatch":
        raise BadInput(f"{where} has a script, which only sbatch takes; remove it.")
    script = _input.text(fields["script"], where + ".script", r"#![^\x00]*", "a batch script's text, starting with #!")
    return trial._replace(script=script.replace("\r\n", "\n") + "\n")


def _words(value: Any, where: str) -> list[str]:
    """A command line, split as a shell would, or a list of its words."""
    if isinstance(value, list):
        return [_input.text(*item) for item in _input.sequence(value, where)]
    try:
        return shlex.split(_input.text(value, where, r"[^\x00]*", 'options in quotes, such as "--time=10"'))
    except ValueError as error:
        raise BadInput(f"{where} is {_input.shown(value)}, which a shell could not read: {error}.") from None


def _expected(key: str, value: Any, where: str) -> Expected:
    if value is None or isinstance(value, bool):
        return value
    if key.lower() in _TIME_FIELDS and isinstance(value, int | float) and value >= 60:
        raise BadInput(
            f"{where} is {value}, which may be minutes, or what YAML makes of a time like 1:00:00; put it in quotes."
        )
    return _input.text(value, where, r"[^\x00-\x1f]*", "a value as `scontrol show job` prints it")


def failure(test: PolicyTest, result: dict[str, Any]) -> str | None:
    """How the result falls short of the test, if it does."""
    submitted, reply = result["submit"], result["modify"] or result["submit"]
    faults = [*submitted["faults"], *(result["modify"] or {}).get("faults", ())]
    if faults:
        effect = " Slurm accepted the request all the same." if reply["verdict"] == ACCEPT else ""
        return "\n  ".join([f"{test.title} shows a fault.{effect}", *faults])
    if reply["verdict"] == UNSENT:
        return "\n  ".join([f"{test.title} came to no verdict:", *reply["output"].splitlines()])
    if test.expect is None:
        return None
    if test.trial.modify and not result["modify"]:
        return _comparison(test, "a job to modify", "its submission was rejected", reply)
    expected, actual = _WORDS[test.expect], _WORDS[reply["verdict"]]
    if test.message:
        expected += f', saying "{test.message}"'
    wrong = _wrong_fields(test.job, result["fields"]) if submitted["job"] and result["fields"] is not None else {}
    if reply["verdict"] == test.expect and _squeezed(test.message) in _squeezed(reply["output"]) and not wrong:
        return None
    if wrong:
        expected += ", with " + ", ".join(_setting(key, test.job[key]) for key in wrong)
        actual += ", with " + ", ".join(wrong.values())
    return _comparison(test, expected, actual, reply)


def _comparison(test: PolicyTest, expected: str, actual: str, reply: dict[str, Any]) -> str:
    lines = [f"{test.title} fails:", f"expected: {expected}", f"actual:   {actual}"]
    if test.message or reply["verdict"] == REJECT:
        lines += [f"          {line}" for line in reply["output"].splitlines() or ["(no message)"]]
    if test.message and reply["drops_message"]:
        lines.append("This Slurm shows users no message from slurm_job_modify; remove message from the test.")
    return "\n  ".join(lines)


def _wrong_fields(wanted: dict[str, Expected], fields: dict[str, str]) -> dict[str, str]:
    """What the job has instead, for each field that is not as wanted. Slurm leaves out some that are unset."""
    names = {name.lower(): name for name in fields}
    wrong = {}
    for key, value in wanted.items():
        name = names.get(key.lower())
        if name and not _matches(key, value, fields[name]):
            wrong[key] = f"{name}={fields[name]}"
        elif not name and ((close := _input.nearest(key, names, 0.85)) or value not in (None, "")):
            wrong[key] = f"no {key}" + (f" (did you mean {names[close]}?)" if close else "")
    return wrong


def _matches(key: str, wanted: Expected, actual: str) -> bool:
    if wanted is None or wanted == "":
        return actual in _UNSET
    if isinstance(wanted, bool):
        return actual.upper() in (("1", "YES") if wanted else ("0", "NO"))
    if key.lower() in _TIME_FIELDS and seconds(wanted) is not None:
        return seconds(wanted) == seconds(actual)
    # A pending job has a range of nodes, and users and groups come with their number.
    return wanted in (actual, re.sub(r"^(\d+)-\1$|^(\S+)\(\d+\)$", r"\1\2", actual))


def _setting(key: str, value: Expected) -> str:
    return f"no {key}" if value in (None, "") else f"{key}={value}"


def _squeezed(text: str) -> str:
    """Without what differs only by the way in which it was printed."""
    return " ".join(re.sub(r"(?m)^(sbatch|srun|salloc|scontrol): (error: )?", "", text).casefold().split())
