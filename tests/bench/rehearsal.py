"""Time the controller's rehearsal with many nodes and a long queue, and with a tenth of each."""

import argparse
import json
import statistics

from tests.bench.large_controller import JOBS_PER_NODE, large_controller
from tests.bench.scale import NODES_PER_SWITCH

REPEATS = 5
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


def measure(nodes):
    """The medians of the seconds and of the megabytes."""
    with large_controller(nodes, NODES_PER_SWITCH) as (_, host):
        seconds, megabytes, verdicts = zip(*(json.loads(host.python(MEASURE)) for _ in range(REPEATS)), strict=True)
    if any(verdict != [None, None, nodes * JOBS_PER_NODE, []] for verdict in verdicts):
        raise SystemExit(f"The rehearsal went wrong: {verdicts}")
    return statistics.median(seconds), statistics.median(megabytes)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.rehearsal")
    parser.add_argument("--nodes", type=int, default=10_000)
    nodes = parser.parse_args().nodes
    few, many = measure(nodes // 10), measure(nodes)
    print(
        f"rehearsal, {nodes} nodes and {nodes * JOBS_PER_NODE} jobs: {many[0]:.1f} s and {many[1]:.0f} MB, "
        f"{many[0] / few[0]:.1f} and {many[1] / few[1]:.1f} times a tenth of them"
    )


if __name__ == "__main__":
    main()
