"""Time each public module as the one task of a playbook, on a small input and on a large one."""

import json

from tests.bench.large_controller import JOBS_PER_NODE, large_controller
from tests.bench.timing import PING, Bench, print_heading

SIZES = (10, 10_000)
JOB_SUBMIT = """\
function slurm_job_submit(job_desc, part_list, submit_uid)
{rules}
  return slurm.SUCCESS
end
function slurm_job_modify(job_desc, job_rec, part_list, modify_uid) return slurm.SUCCESS end
"""


def write_inputs(host, size):
    rules = (f'  if job_desc.account == "a{number}" then job_desc.comment = "c{number}" end' for number in range(size))
    host.write("/tmp/job_submit.lua", JOB_SUBMIT.format(rules="\n".join(rules)))
    calls = (f'  spank:setenv("V{number}", "{number}", 1)\n' for number in range(size))
    host.write("/tmp/spank.lua", f"function slurm_spank_user_init(spank)\n{''.join(calls)}  return 0\nend\n")
    host.write("/tmp/plugstack.conf", "".join(f"optional /opt/p{number}.so\n" for number in range(size // 100 + 1)))


def tasks(size):
    nodes = f"n[0-{size - 1}]"
    window = {"start_time": "2037-01-31T08:00", "duration": "08:00:00", "users": "root", "flags": ["MAINT"]}
    return {
        "config_check": {"path": "/etc/slurm/slurm.conf"},
        "plugstack_check": {"path": "/tmp/plugstack.conf"},
        "job_submit_check": {"path": "/tmp/job_submit.lua"},
        "spank_lua_check": {"path": "/tmp/spank.lua"},
        "rehearse": {"daemon": "slurmctld"},
        "reservation": {"name": "maintenance", "nodes": nodes, **window},
        "node_state": {"nodes": nodes, "state": "drain", "reason": "firmware"},
    }


def main():
    for size in SIZES:
        with large_controller(size, nodes_per_line=1) as (lab, host):
            write_inputs(host, size)
            bench, playbook = Bench(lab, repeats=1), lab.folder / "task.yml"
            bench.set_cluster([])
            bench.seconds(PING)
            print_heading(f"{size} nodes or lines, {size * JOBS_PER_NODE} jobs")
            for module, arguments in tasks(size).items():
                play = {"hosts": "ctl", "gather_facts": False, "tasks": [{"hpcops.slurm." + module: arguments}]}
                playbook.write_text(json.dumps([play]))
                bench.compare(module, playbook)


if __name__ == "__main__":
    main()
