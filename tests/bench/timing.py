"""Time playbooks against the floor: one `ping` task on the same hosts, in the same run."""

import json
import statistics
import subprocess
import time
from pathlib import Path

from lab import playbooks
from lab.shell import CHECKOUT

PING = Path(__file__).with_name("ping.yml")
# Ansible's own options, but a connection stays open between runs.
_SETTINGS = {"ANSIBLE_PIPELINING": "true", "ANSIBLE_SSH_ARGS": "-C -o ControlMaster=auto -o ControlPersist=1h"}


def node_names(count):
    return [f"n{number:03}" for number in range(1, count + 1)]


def print_heading(title):
    print(f"{title:42} {'seconds':>8} {'floor':>8} {'floors':>7}", flush=True)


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

    def run(self, playbook, arguments=()):
        argv = playbooks.command(self.lab, self.inventory, playbook, arguments)
        environment = playbooks.environment() | _SETTINGS
        return subprocess.run(argv, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def seconds(self, playbook, arguments=()):
        started = time.monotonic()
        done = self.run(playbook, arguments)
        if done.returncode != 0:
            raise SystemExit(done.stdout + done.stderr)
        return time.monotonic() - started

    def compare(self, title, playbook=playbooks.SITE, arguments=(), prepare=None, repeats=None, limit=()):
        """Each run follows a floor of its own, so that a drifting machine affects both."""
        floors, runs = [], []
        for turn in range(repeats or self.repeats):
            if prepare:
                prepare(turn)
            floors.append(self.seconds(PING, limit))
            runs.append(self.seconds(playbook, [*limit, *arguments]))
        floor, run = statistics.median(floors), statistics.median(runs)
        print(f"{title:42} {run:8.1f} {floor:8.1f} {run / floor:7.2f}", flush=True)
