"""Time playbooks against the floor: one `ping` task on the same hosts, in the same run."""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

from lab import playbooks
from lab.hosts import Lab
from lab.shell import CHECKOUT
from tests.bench.accounts import bench_accounts

PING = Path(__file__).with_name("ping.yml")
FEW_NODES = 4


class Bench:
    def __init__(self, lab, repeats):
        self.lab, self.repeats = lab, repeats
        self.inventory = lab.folder / "hosts.yml"

    def set_cluster(self, nodes, tests=3, configless=False, **config):
        variables = {
            "slurm_cgroups": False,
            "slurm_config": config,
            "slurm_configless": configless,
            "slurm_accounting": {
                "accounts": [{"name": "physics"}],
                "users": [{"name": "alice", "accounts": ["physics"]}],
            },
            "slurm_spank_lua_scripts": [str(CHECKOUT / "examples" / "spank" / "project.lua")],
            "slurm_job_submit": {
                "script": str(playbooks.EXAMPLE.parent / "files" / "job_submit.lua"),
                "tests": [
                    {"sbatch": f"--time={days}-0", "expect": "reject" if days > 7 else "accept"}
                    for days in range(1, tests + 1)
                ],
            },
        }
        groups = {"slurm_controller": ["ctl"], "slurm_database": ["ctl"], "slurm_compute": nodes}
        inventory = {name: {"hosts": dict.fromkeys(hosts)} for name, hosts in groups.items()}
        self.inventory.write_text(json.dumps(inventory | {"all": {"vars": variables}}))

    def seconds(self, playbook, arguments=()):
        argv = playbooks.command(self.lab, self.inventory, playbook, arguments)
        environment = playbooks.environment() | {"ANSIBLE_PIPELINING": "true"}
        started = time.monotonic()
        done = subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stdout + done.stderr)
        return time.monotonic() - started

    def compare(self, title, playbook=playbooks.SITE, arguments=(), prepare=None, repeats=None):
        """Each run follows a floor of its own, so that a drifting machine affects both."""
        floors, runs = [], []
        for turn in range(repeats or self.repeats):
            if prepare:
                prepare(turn)
            floors.append(self.seconds(PING, arguments if "--limit" in arguments else ()))
            runs.append(self.seconds(playbook, arguments))
        floor, run = statistics.median(floors), statistics.median(runs)
        print(f"{title:42} {run:8.1f} {floor:8.1f} {run / floor:7.2f}", flush=True)


def compare_configless(bench, nodes):
    """A change through the controller alone should cost the same with few nodes as with all."""
    for size in (len(nodes), FEW_NODES):
        bench.set_cluster(nodes[:size], configless=True)
        bench.seconds(playbooks.SITE)
        bench.compare(
            f"Configless, one setting, {size} nodes",
            arguments=["--limit", "slurm_controller"],
            prepare=lambda turn, size=size: bench.set_cluster(nodes[:size], configless=True, MinJobAge=600 + turn),
        )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench")
    parser.add_argument("--nodes", type=int, default=32)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--playbook", help="another playbook to time, twice, on fresh hosts")
    parser.add_argument("arguments", nargs="*", help="for that playbook")
    options = parser.parse_args()

    names = [f"n{number:03}" for number in range(1, options.nodes + options.repeats + 1)]
    nodes = names[: options.nodes]
    lab = Lab("bench")

    def fresh_hosts():
        print(f"Starting {len(names) + 1} hosts", flush=True)
        lab.up({name: name for name in ["ctl", *names]}, installed=True)
        bench.set_cluster(names)
        bench.seconds(PING)  # opens the SSH connections
        bench.set_cluster(nodes)
        print(f"{f'1 controller and {len(nodes)} nodes':42} {'seconds':>8} {'floor':>8} {'floors':>7}")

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
