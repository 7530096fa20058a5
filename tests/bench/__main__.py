"""Time site.yml on a new cluster, with nothing changed, with one setting changed and with a node added."""

import argparse
from pathlib import Path

from lab import playbooks
from lab.hosts import Lab
from tests.bench.accounts import bench_accounts
from tests.bench.timing import PING, Bench, node_names, print_heading

FEW_NODES = 4


def compare_configless(bench, nodes):
    """A change through the controller alone should cost the same with few nodes as with all."""
    for size in (len(nodes), FEW_NODES):
        bench.set_cluster(nodes[:size], configless=True)
        bench.seconds(playbooks.SITE)
        bench.compare(
            f"Configless, one setting, {size} nodes",
            limit=["--limit", "slurm_controller"],
            prepare=lambda turn, size=size: bench.set_cluster(nodes[:size], configless=True, MinJobAge=600 + turn),
        )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench")
    parser.add_argument("--nodes", type=int, default=32)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--playbook", help="another playbook to time, twice, on fresh hosts")
    parser.add_argument("arguments", nargs="*", help="for that playbook")
    options = parser.parse_args()

    names = node_names(options.nodes + options.repeats)
    nodes = names[: options.nodes]
    lab = Lab("bench")

    def fresh_hosts():
        print(f"Starting {len(names) + 1} hosts", flush=True)
        lab.up({name: name for name in ["ctl", *names]}, installed=True)
        bench.set_cluster(names)
        bench.seconds(PING)  # opens the SSH connections
        bench.set_cluster(nodes)
        print_heading(f"1 controller and {len(nodes)} nodes")

    bench = Bench(lab, options.repeats)
    try:
        fresh_hosts()
        bench.compare("First deploy, packages already installed", repeats=1)
        bench.compare("Nothing changed")
        bench.compare("One setting changed", prepare=lambda turn: bench.set_cluster(nodes, MinJobAge=400 + turn))
        bench.compare(
            "The same, with 100 policy tests",
            prepare=lambda turn: bench.set_cluster(nodes, 100, MinJobAge=500 + turn),
            repeats=1,
        )
        bench.compare("One node added", prepare=lambda turn: bench.set_cluster(names[: len(nodes) + turn + 1]))
        bench_accounts(lab)
        compare_configless(bench, nodes)
        if options.playbook:
            fresh_hosts()
            bench.compare(f"{Path(options.playbook).name}, first run", options.playbook, options.arguments, repeats=1)
            bench.compare(f"{Path(options.playbook).name}, again", options.playbook, options.arguments)
    finally:
        lab.destroy()


if __name__ == "__main__":
    main()
