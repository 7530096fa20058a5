"""Read what Slurm's commands and the controller's log say of one request."""

import re
from typing import Dict, NamedTuple, Optional, Sequence

ACCEPT, REJECT, UNSENT = "accept", "reject", "unsent"

_JOB = re.compile(
    r"^(?:Submitted batch job |salloc: Pending job allocation |srun: job )?(\d+)(?:;\S+| queued.*)?$", re.M
)
_REFUSED = re.compile(
    r"Batch job submission failed: |Job submit/allocate failed: |Unable to allocate resources: "
    r"|cli_filter plugin terminated with error| for job \d+|slurm_update error: |(?:^|\n)\d+_\S+: "
)
_CUT_OFF = re.compile("Unable to contact slurm controller|Zero Bytes were|Socket timed out|Unexpected missing socket")
# Slurm 24.11 logs these, and accepts the job.
_RAISED = re.compile(r"error: (?:job_submit|job_modify|cli_filter_p_\w+)/lua: \S+\.lua: (.*)")
_UNKNOWN_FIELD = re.compile(r"error: _set_job_field: unrecognized field: (.*)")
_UNSEEN_MESSAGE = "Use of log.user() in job_modify is not supported"
# These run to the end of their line, whatever they hold.
_FREE_TEXT = re.compile(r"(?:^| )(JobName|\w*Comment|Extra|Command|SubmitLine|WorkDir|Std(?:Err|In|Out))=(.*)")
_NEXT_FIELD = re.compile(r" +(?=[A-Z][\w:/]*=)")


class Reply(NamedTuple):
    verdict: str
    # What the user reads.
    output: str
    job: str = ""
    faults: Sequence[str] = ()
    drops_message: bool = False


def read(command: str, exit_code: Optional[int], output: str, log: str) -> Reply:
    """A request that the command itself could not make sense of has been neither accepted nor rejected."""
    job = job_in(output) if command != "scontrol" and not exit_code else ""
    if job or (command == "scontrol" and exit_code == 0):
        verdict = ACCEPT
    else:
        verdict = REJECT if _REFUSED.search(output) and not is_cut_off(output) else UNSENT
    faults = [f"the script raised an error: {words}" for words in _RAISED.findall(log + output)]
    faults += [f"the script set {name}, which Slurm does not let it set" for name in _UNKNOWN_FIELD.findall(log)]
    return Reply(verdict, output.strip(), job, list(dict.fromkeys(faults)), _UNSEEN_MESSAGE in log)


def job_in(output: str) -> str:
    return str((_JOB.findall(output) or [""])[-1])


def is_cut_off(output: str) -> bool:
    return bool(_CUT_OFF.search(output))


def parse_jobs(output: str) -> Dict[str, Dict[str, str]]:
    """The fields of each job in `scontrol show job`, by its ID."""
    jobs: Dict[str, Dict[str, str]] = {}
    fields: Dict[str, str] = {}
    for line in output.split("\n"):
        if line.startswith("JobId="):
            fields = jobs[line.split()[0].partition("=")[2]] = {}
        free = _FREE_TEXT.search(line)
        if free:
            fields.setdefault(free.group(1), free.group(2).strip())
        for item in _NEXT_FIELD.split(line[: free.start() if free else None].strip()):
            key, has_value, value = item.partition("=")
            if has_value:
                fields.setdefault(key, value)
    return jobs
