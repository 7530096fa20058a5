"""A real slurmctld with many nodes and a long queue. The nodes are powered down, so it never calls them."""

from contextlib import contextmanager

from lab.hosts import Lab
from lab.images import ensure_image
from lab.shell import CHECKOUT
from tests.slurm.conftest import SlurmHost

JOBS_PER_NODE = 5
_CONFIG = """\
ClusterName=large
SlurmctldHost=ctl
SlurmUser=slurm
StateSaveLocation=/run/state
SlurmctldLogFile=/dev/null
SelectType=select/cons_tres
MaxJobCount=1000000
SlurmdTimeout=0
SchedulerParameters=defer,sched_interval=-1,bf_interval=-1
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=600
{nodes}
PartitionName=batch Nodes=ALL Default=YES
"""
# The wait is for slurmctld's next save of the queue.
_START = """
install -d -o slurm /run/state; systemctl start munge
slurmctld >/dev/null 2>&1; until scontrol ping >/dev/null; do sleep 0.2; done
cc -o /run/submit tests/bench/submit.c -lslurm; /run/submit {jobs}; sleep 6
"""


@contextmanager
def large_controller(nodes, nodes_per_line):
    """Yields the lab and its one host. No two node lines are alike."""
    lab = Lab("bench-controller")
    lab.create()
    try:
        lab.start({"ctl": "ctl"}, ensure_image(installed=True), ["--volume", f"{CHECKOUT}:/src:ro"])
        host = SlurmHost(lab, version=None)
        lines = (
            f"NodeName=n[{first}-{first + nodes_per_line - 1}] CPUs=64 RealMemory={250_000 + first} State=CLOUD"
            for first in range(0, nodes, nodes_per_line)
        )
        host.write("/etc/slurm/slurm.conf", _CONFIG.format(nodes="\n".join(lines)))
        host.run(_START.format(jobs=nodes * JOBS_PER_NODE), timeout=1800)
        yield lab, host
    finally:
        lab.destroy()
