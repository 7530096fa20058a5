"""Compile a script with a real Lua, load it in the sandbox, and call what Slurm would call."""

import re
import signal
from typing import Any, Dict, Iterator, List, Tuple

from .._check.model import ERROR, WARNING, Finding
from .entries import JOB_SUBMIT
from .interpreter import CPU_SECONDS, MEMORY_MIB, Interpreter, literal
from .program import Program, Source
from .sandbox import SANDBOX
from .spank_api import LOGGERS, SPANK
from .vocabulary import PLAIN_JOB, UNSET, types

INSTRUCTIONS = 20_000_000
# These depend on the site or on Slurm's version.
OPEN_FIELDS = ("argv", "assoc_comment", "assoc_qos", "bitflags", "default_account", "default_qos", "environment")
# Each of these is another name for, or a view of, another field.
_LINKED_FIELDS = "gres tres_per_node shared oversubscribe pn_min_memory min_mem_per_cpu min_mem_per_node"


def plain_job(release: str) -> Dict[str, Any]:
    fields = types("request", release)
    numbers = {name: float(UNSET.get(kind, 0)) for name, kind in fields.items() if kind in (*UNSET, "number")}
    return {**numbers, **PLAIN_JOB}


def dry_run(
    program: Program, interpreter: Interpreter, release: str, patched_fields: List[str], is_slurms: bool
) -> Iterator[Finding]:
    """`is_slurms` says that this is the Lua version which Slurm links, so that its verdict counts."""
    sources = [program.main, *program.modules.values()]
    job = {
        "sources": {
            name: {"label": f"#{index}", "text": source.text}
            for index, (name, source) in enumerate(zip([1, *program.modules], sources))
        },
        "instructions": INSTRUCTIONS,
        "request": plain_job(release),
        "writable": types("writable", release),
        "open_fields": dict.fromkeys([*OPEN_FIELDS, *patched_fields], True),
        "linked_fields": dict.fromkeys(_LINKED_FIELDS.split(), True),
        "entries": [_entry(program, name) for name in program.interface.entries],
        **_api(program, release),
    }
    result = interpreter.run(f"JOB = {literal(job)}\n{SANDBOX}")
    reports = [line.split("\t", 3) for line in result.stdout.split("\n") if line.count("\t") >= 3]
    was_stopped = result.rc in (-signal.SIGKILL, -signal.SIGXCPU)
    if was_stopped and reports:
        reports.append(["endless", reports[-1][1], "unsure", ""])
    elif result.rc:
        message = f"Lua {interpreter.version} could not try the script: {result.stderr.strip()[-200:]}"
        yield Finding(WARNING, "unchecked", program.main.path, 0, message, "")
    for kind, stage, certainty, text in reports:
        file, line, words = _place(text, sources)
        when = "loading the script" if stage == "load" else stage
        when += " for a job with no options" if stage == "slurm_job_submit" else ""
        severity = ERROR if is_slurms else WARNING
        if kind == "syntax":
            yield Finding(severity, "syntax", file, line, f"Lua {interpreter.version} refuses this: {words}", "")
        elif kind == "endless" or words == "not enough memory":
            yield _endless(file, line, when, kind, certainty == "certain" or was_stopped)
        elif kind == "raises" and certainty == "certain":
            message = f"{when} raises an error in Lua {interpreter.version}: {words}"
            yield Finding(severity, "raises", file, line, message, "")


def _endless(file: str, line: int, when: str, kind: str, is_certain: bool) -> Finding:
    limit = f"{INSTRUCTIONS // 10**6} million steps" if line else f"{CPU_SECONDS} s"
    limit = limit if kind == "endless" else f"taking {MEMORY_MIB} MiB"
    given = "" if is_certain else ", with stand-ins for its files, commands and modules"
    message = f"{when} had not ended after {limit}{given}; Slurm would hang, so give the loop a way out"
    return Finding(ERROR if is_certain else WARNING, "endless-loop", file, line, message, "")


def _entry(program: Program, name: str) -> Dict[str, Any]:
    """Only a submission can be imitated well enough to trust an error that it raises."""
    other = "uid" if program.interface is JOB_SUBMIT else "table"
    arguments = [other if known.owner == "unknown" else known.owner for known in program.interface.entries[name]]
    return {"name": name, "arguments": arguments, "is_faithful": name == "slurm_job_submit"}


def _api(program: Program, release: str) -> Dict[str, Any]:
    if program.interface is SPANK:
        numbers = {"SUCCESS": 0, "FAILURE": -1}
        return {"table": "SPANK", "numbers": numbers, "loggers": LOGGERS, "silent": [], "others": {}}
    names = types("slurm", release)
    codes = {name: 2000.0 + index for index, name in enumerate(names) if name.startswith("ESLURM")}
    unset = {name: float(value) for name, value in UNSET.items()}
    return {
        "table": "slurm",
        "numbers": {**codes, **unset, "SUCCESS": 0.0, "ERROR": -1.0, "FAILURE": -1.0, "INFINITE": float(0xFFFFFFFF)},
        "loggers": [name for name in names if name.startswith("log_")],
        "silent": ["log", "error", "user_msg"],
        "others": names,
    }


def _place(text: str, sources: List[Source]) -> Tuple[str, int, str]:
    match = re.match(r"#(\d+):(\d+): ?", text)
    if not match or int(match.group(1)) >= len(sources):
        return sources[0].path, 0, text
    return sources[int(match.group(1))].path, int(match.group(2)), text[match.end() :]
