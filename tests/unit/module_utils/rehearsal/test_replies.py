import random

import pytest

from plugins.module_utils._rehearsal import stand_ins
from plugins.module_utils._rehearsal.replies import ACCEPT, REJECT, UNSENT, parse_jobs, read
from plugins.module_utils._rehearsal.settings import Settings

FAILED = "sbatch: error: Batch job submission failed: "


@pytest.mark.parametrize(
    ("command", "exit_code", "output", "verdict", "job"),
    [
        ("sbatch", 0, "sbatch: 12\nSubmitted batch job 7\n", ACCEPT, "7"),
        ("sbatch", 0, "7;lab\n", ACCEPT, "7"),
        ("srun", None, "srun: job 4 queued and waiting for resources\n", ACCEPT, "4"),
        ("salloc", None, "salloc: Pending job allocation 5\n", ACCEPT, "5"),
        ("sbatch", 1, "12\n" + FAILED + "Unspecified error\n", REJECT, ""),
        ("sbatch", 1, FAILED + "Socket timed out on send/recv operation\n", UNSENT, ""),
        ("sbatch", 0, "Usage: sbatch [OPTIONS(0)...]\n", UNSENT, ""),
        ("scontrol", 0, "", ACCEPT, ""),
        ("scontrol", 1, "Access/permission denied for job 9\n", REJECT, ""),
        ("scontrol", 1, "7_1-3: Unspecified error\n", REJECT, ""),
        ("scontrol", 1, "Update of this parameter is not supported: Foo=1\n", UNSENT, ""),
    ],
)
def test_verdicts(command, exit_code, output, verdict, job):
    reply = read(command, exit_code, output, "")
    assert (reply.verdict, reply.job) == (verdict, job)


def test_what_a_script_logs_itself_is_no_fault():
    log = "slurmctld: error: lua: over quota\nslurmctld: error: job_submit/lua: /e/job_submit.lua: /e/x.lua:2: nil\n"
    assert read("sbatch", 0, "1\n", log).faults == ["the script raised an error: /e/x.lua:2: nil"]


@pytest.mark.parametrize("seed", range(20))
def test_fields_survive_any_free_text(seed):
    chance = random.Random(seed)

    def text():
        return " ".join(chance.choices(["a", "Partition=x", "JobId=9", "Comment=b", "é", "="], k=chance.randint(1, 5)))

    jobs = {
        str(number): {"JobId": str(number), "JobName": text(), "Comment": text(), "Partition": "p", "NodeList": ""}
        | {"CPUs/Task": "1", "TRES": "cpu=1,mem=1M"}
        for number in range(1, 4)
    }
    layout = "JobId={JobId} JobName={JobName}\n   NodeList={NodeList} CPUs/Task={CPUs/Task}\n   Comment={Comment} \n"
    layout += "   Partition={Partition} TRES={TRES}\n\n"
    assert parse_jobs("".join(layout.format_map(job) for job in jobs.values())) == jobs


def test_commands_are_sent_to_the_primary_in_the_fence():
    text = (
        "SlurmctldHost=a(192.0.2.1)\nSlurmctldHost=b(192.0.2.2)\nSlurmctldParameters=rl_enable,idle_on_node_suspend\n"
    )
    lines = stand_ins.for_commands(Settings("/c", {"/c": text}))["/c"].splitlines()
    assert lines[:2] == ["SlurmctldHost=a(192.0.2.253)", "SlurmctldHost=b(192.0.2.2)"]
    assert "rl_enable" not in lines[2]
