"""What collectd reports, and what it should."""

import collections
import re
import shlex

FETCH = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1], timeout=10).read().decode())"


def fetch(cluster, port, path):
    """From the loopback of the metrics host; None if nothing answers."""
    url = shlex.quote(f"http://127.0.0.1:{port}{path}")
    return cluster.sh("mon", f"python3 -c {shlex.quote(FETCH)} {url} || true") or None


def exposed(cluster, plugin="core_states", host="slurm", port=9103):
    pattern = rf'^collectd_{plugin}_gauge{{{plugin}="(.*)",instance="{host}"}} (\d+)$'
    return {name: int(value) for name, value in re.findall(pattern, fetch(cluster, port, "/metrics") or "", re.M)}


def cores_by_scontrol(cluster):
    """Worked out from the long listing, with none of the plugin's code."""
    cores = collections.Counter()
    for node in cluster.sh("ctl", "scontrol --all show node").split("\n\n"):
        allocated, total, state, partitions = (
            re.search(rf"\s{key}=(\S+)", node)[1] for key in ("CPUAlloc", "CPUTot", "State", "Partitions")
        )
        free, closed = int(total) - int(allocated), "DRAIN" in state or state.startswith("DOWN")
        for name in ["all", *("all_partition" if name == "all" else name for name in partitions.split(","))]:
            cores[name + "-allocated"] += int(allocated)
            cores[name + "-idle"] += 0 if closed else free
            cores[name + "-other"] += free if closed else 0
            cores[name + "-total"] += int(total)
    return dict(cores)


def cores_by_sinfo(cluster):
    rows = [line.split() for line in cluster.sh("ctl", "sinfo --all --noheader --format='%R %C'").splitlines()]
    rows = [("all_partition" if name == "all" else name, counts) for name, counts in rows]
    rows.append(("all", cluster.sh("ctl", "sinfo --all --noheader --format=%C")))
    return {
        f"{name}-{state}": int(number)
        for name, counts in rows
        for state, number in zip(("allocated", "idle", "other", "total"), counts.split("/"), strict=True)
    }
