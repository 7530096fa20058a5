"""The settings that a rehearsal replaces, because they lead out of the fence or wait for something outside it."""

import os
import re
from typing import Callable, Dict

from .network import OWN_ADDRESS
from .settings import Settings
from .view import SCRATCH

WORK = SCRATCH + "/daemon"
STATE = WORK + "/state"

_PROGRAMS = (
    "EpilogSlurmctld",
    "HealthCheckProgram",
    "MailProg",
    "PrologSlurmctld",
    "RebootProgram",
    "ResumeFailProgram",
    "ResumeProgram",
    "ResvEpilog",
    "ResvProlog",
    "SlurmctldPrimaryOffProg",
    "SlurmctldPrimaryOnProg",
    "SuspendProgram",
)
_NOTHING = "/bin/true"
_JOB_LOGS_ON_SERVERS = ("jobcomp/mysql", "jobcomp/elasticsearch", "jobcomp/kafka")
_DATABASE_TRES = re.compile(r"(bb|gres|ic|license)/.+|fs/(?!disk).+", re.IGNORECASE)


def for_controller(settings: Settings, known_tres: bytes) -> Dict[str, str]:
    """The config files for slurmctld. `known_tres` is the state file that names the database's TRES."""
    forced = {
        "StateSaveLocation": STATE,
        "SlurmctldLogFile": os.devnull,
        "SlurmctldPidFile": WORK + "/slurmctld.pid",
        "MailProg": _NOTHING,
        # Slurm takes the first of two. Scheduling with no limits from the database could preempt jobs.
        "SchedulerParameters": ("sched_interval=-1,bf_interval=-1,defer," + settings.get("SchedulerParameters")).strip(
            ","
        ),
    }
    changes = _programs()
    changes["SlurmSchedLogFile"] = lambda __: WORK + "/scheduler.log"
    job_log = settings.get("JobCompType").lower()
    if job_log == "jobcomp/filetxt":
        forced["JobCompLoc"] = WORK + "/jobs.log"
    elif job_log == "jobcomp/script":
        changes["JobCompLoc"] = _harmless
    elif job_log in _JOB_LOGS_ON_SERVERS:
        forced["JobCompType"] = "jobcomp/none"
    if settings.get("AccountingStorageType") == "accounting_storage/slurmdbd":
        # The controller's cache of the database is minutes old, and no new TRES can be added to it.
        forced["AccountingStorageType"] = "accounting_storage/none"
        # Some releases crash on these with no database.
        changes["PriorityFlags"] = lambda value: re.sub("(?i)NO_FAIR_TREE|DEPTH_OBLIVIOUS", "ACCRUE_ALWAYS", value)
        tracked = settings.get("AccountingStorageTRES").lower().split(",")

        def is_known(name: str) -> bool:
            return name in tracked or name.partition("/")[2].encode() + b"\0" in known_tres.lower()

        changes["AccountingStorageTRES"] = lambda value: _without_tres(value, is_known) or "cpu"
        for key in ("PriorityWeightTRES", "TRESBillingWeights"):
            changes[key] = lambda value: _without_tres(value, is_known) or "cpu=0"
    return settings.edited(forced, changes)


def for_commands(settings: Settings) -> Dict[str, str]:
    """The config files with which users' commands reach the rehearsed controller, as fast as they come."""
    primary = (settings.values("SlurmctldHost") or [""])[0]
    changes: Dict[str, Callable[[str], str]] = {
        "SlurmctldHost": lambda value: f"{value.split('(')[0]}({OWN_ADDRESS})" if value == primary else value,
        "SlurmctldAddr": lambda __: OWN_ADDRESS,
        "ControlAddr": lambda __: OWN_ADDRESS,
        "SlurmctldParameters": lambda value: re.sub("(?i)rl_enable", "rl_log_freq=-1", value),
    }
    return settings.edited({"MessageTimeout": "100"}, changes)


def for_node(settings: Settings, with_cgroups: bool) -> Dict[str, str]:
    """The config files for slurmd."""
    forced = {"SlurmdSpoolDir": STATE, "SlurmdLogFile": os.devnull, "SlurmdPidFile": WORK + "/slurmd.pid"}
    changes = _programs()
    if not with_cgroups:
        if settings.get("ProctrackType", "proctrack/cgroup") == "proctrack/cgroup":
            forced["ProctrackType"] = "proctrack/pgid"  # PrologFlags=X11 refuses linuxproc.
        changes["JobAcctGatherType"] = lambda value: re.sub(r"\bcgroup$", "linux", value)
        changes["TaskPluginParam"] = lambda value: re.sub("(?i)OOMKillStep", "Verbose", value)  # It needs task/cgroup.
        changes["TaskPlugin"] = lambda value: (
            ",".join(name for name in value.split(",") if name not in ("cgroup", "task/cgroup")) or "task/none"
        )
    return settings.edited(forced, changes)


def _programs() -> Dict[str, Callable[[str], str]]:
    return dict.fromkeys(_PROGRAMS, _harmless)


def _harmless(program: str) -> str:
    """A program that cannot run stays, for Slurm to judge."""
    return _NOTHING if os.access(program.split(" ")[0], os.X_OK) else program


def _without_tres(value: str, is_known: Callable[[str], bool]) -> str:
    """Drop from a list of TRES, or of their weights, those that only the database could supply."""
    named = ((item.partition("=")[0].strip().lower(), item) for item in value.split(","))
    return ",".join(item for name, item in named if not (_DATABASE_TRES.fullmatch(name) and is_known(name)))
