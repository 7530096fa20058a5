"""The one program that each of Slurm's keys names, which runs the site's list."""

from dataclasses import dataclass
from typing import NamedTuple

from ...module_utils._extras_layout import SCRIPT_FOLDER
from . import texts
from .programs import Program

HEADER = f"#!/bin/sh\n{texts.HEADER}\n"


class Kind(NamedTuple):
    key: str
    # Of the hosts that run it.
    role: str
    # Cleaning up goes on after a failure.
    goes_on: bool = False


JOB_KINDS = {
    "prolog": Kind("Prolog", "compute"),
    "epilog": Kind("Epilog", "compute", goes_on=True),
    "task_prolog": Kind("TaskProlog", "compute"),
    "task_epilog": Kind("TaskEpilog", "compute", goes_on=True),
    "srun_prolog": Kind("SrunProlog", "all"),
    "srun_epilog": Kind("SrunEpilog", "all", goes_on=True),
    "prolog_slurmctld": Kind("PrologSlurmctld", "controller"),
    "epilog_slurmctld": Kind("EpilogSlurmctld", "controller", goes_on=True),
    "resv_prolog": Kind("ResvProlog", "controller"),
    "resv_epilog": Kind("ResvEpilog", "controller", goes_on=True),
}
POWER_KINDS = {
    "suspend": Kind("SuspendProgram", "controller"),
    "resume": Kind("ResumeProgram", "controller"),
    "resume_fail": Kind("ResumeFailProgram", "controller", goes_on=True),
}
HEALTH_CHECK = "health_check"
KINDS = JOB_KINDS | POWER_KINDS | {HEALTH_CHECK: Kind("HealthCheckProgram", "compute")}


@dataclass(frozen=True)
class Runner:
    # A key of KINDS.
    name: str
    origin: str
    programs: list[Program]
    text: str

    @property
    def kind(self) -> Kind:
        return KINDS[self.name]

    @property
    def path(self) -> str:
        # A rollback restores files in the order of their paths, and ".d/" comes before ".sh".
        return f"{SCRIPT_FOLDER}/{self.name}.sh"


def folder_of(name: str) -> str:
    return f"{SCRIPT_FOLDER}/{name}.d"


def list_runner(name: str, origin: str, programs: list[Program]) -> Runner:
    """It uses only the shell's own commands, since Slurm gives most of these no PATH."""
    lines = ["hpcops_worst=0"]
    for program in programs:
        lines += ["", f'{program.command} "$@"', "hpcops_status=$?"]
        if name == "task_prolog":
            # Slurm reads the output by lines, and a script may leave its last one open.
            lines.append("echo")
        # A script that a change has removed since this runner started must not drain the node.
        still_wanted = "" if program.text is None else f" && [ -e {program.path} ]"
        lines += [
            f'if [ "$hpcops_status" != 0 ]{still_wanted}; then',
            f'    echo "{program.path} ended with status $hpcops_status" >&2',
            '    [ "$hpcops_worst" != 0 ] || hpcops_worst=$hpcops_status'
            if KINDS[name].goes_on
            else '    exit "$hpcops_status"',
            "fi",
        ]
    return Runner(name, origin, programs, HEADER + "\n".join([*lines, "", 'exit "$hpcops_worst"', ""]))


def idle_runner(name: str) -> Runner:
    """What stays of a list that has been emptied."""
    return Runner(name, "", [], HEADER + "# No longer in use, but jobs that began earlier may still call it.\n")
