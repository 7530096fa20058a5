"""Time the controller's rehearsal on a real slurmctld with many nodes and a long queue, and on a tenth of each."""

import argparse
import json

from lab.hosts import Lab
from lab.images import ensure_image
from lab.shell import CHECKOUT, output

JOBS_PER_NODE = 5
CONFIG = """\
ClusterName=large
SlurmctldHost=ctl
SlurmUser=slurm
StateSaveLocation=/run/state
SlurmctldLogFile=/dev/null
SelectType=select/cons_tres
MaxJobCount=1000000
SlurmdTimeout=0
SchedulerParameters=defer,sched_interval=-1,bf_interval=-1
NodeName=n[1-{nodes}] CPUs=64 RealMemory=250000 State=CLOUD
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=600
PartitionName=batch Nodes=ALL Default=YES
"""
START = """
pkill -9 slurmctld || true
rm -rf /run/state; install -d -o slurm /run/state; printf %s "$1" >/etc/slurm/slurm.conf
systemctl start munge; slurmctld; until scontrol ping >/dev/null; do sleep 0.2; done
cc -o /run/submit /src/tests/bench/submit.c -lslurm; /run/submit "$2"; sleep 6
"""
# The fence's processes end unwaited for, so the memory is the peak of all new processes together.
MEASURE = """
import glob, json, re, threading, time
from plugins.module_utils._rehearsal import controller
from plugins.module_utils._rehearsal.stage import Request

earlier, peak = set(glob.glob("/proc/[0-9]*")), [0]
def size(process):
    try:
        return int(re.search(r"VmRSS:\\s+(\\d+)|$", open(process + "/status").read()).group(1) or 0)
    except OSError:
        return 0
def watch():
    while True:
        peak[0] = max(peak[0], size("/proc/self") + sum(map(size, set(glob.glob("/proc/[0-9]*")) - earlier)))
        time.sleep(0.02)
threading.Thread(target=watch, daemon=True).start()
path, began = "/etc/slurm/slurm.conf", time.monotonic()
verdict = controller.rehearse(Request(path, {path: open(path).read() + "KillWait=40\\n"}, 60))
print(json.dumps([time.monotonic() - began, peak[0] / 1024, verdict]))
"""


def measure(lab, nodes):
    inside = ["docker", "exec", "--workdir", "/src", lab.container("ctl")]
    # The nodes are powered down, so the live controller never calls them.
    config = CONFIG.format(nodes=nodes)
    output(*inside, "bash", "-ec", START, "start", config, str(nodes * JOBS_PER_NODE))
    seconds, megabytes, verdict = json.loads(output(*inside, "python3", "-B", "-c", MEASURE))
    if verdict != [None, None, nodes * JOBS_PER_NODE, []]:
        raise SystemExit(f"The rehearsal went wrong: {verdict}")
    return seconds, megabytes


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.rehearsal")
    parser.add_argument("--nodes", type=int, default=10_000)
    nodes, lab = parser.parse_args().nodes, Lab("rehearsal")
    lab.create()
    try:
        lab.start({"ctl": "ctl"}, ensure_image(installed=True), ["--volume", f"{CHECKOUT}:/src:ro"])
        few, many = measure(lab, nodes // 10), measure(lab, nodes)
    finally:
        lab.destroy()
    print(
        f"rehearsal, {nodes} nodes and {nodes * JOBS_PER_NODE} jobs: {many[0]:.1f} s and {many[1]:.0f} MB, "
        f"{many[0] / few[0]:.1f} and {many[1] / few[1]:.1f} times a tenth of them"
    )


if __name__ == "__main__":
    main()
