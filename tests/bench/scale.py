"""Time `check` and the plan on large inventories. No host exists, and none is contacted."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from lab.playbooks import environment
from lab.shell import CHECKOUT, tool

HERE = Path(__file__).parent
PARTITIONS = 50
NODES_PER_SWITCH = 40


def write_inventory(folder, count):
    names = [f"n{number:05}" for number in range(count)]
    racks = {
        f"rack{index}": {
            "hosts": dict.fromkeys(names[start : start + NODES_PER_SWITCH]),
            "vars": {"slurm_switch": f"leaf{index}", "slurm_node": {"Features": f"rack{index}"}},
        }
        for index, start in enumerate(range(0, count, NODES_PER_SWITCH))
    }
    partitions = [
        {"name": f"p{index}", "groups": list(racks)[index % 5 :: 5 + index % 3], "Default": index == 0}
        for index in range(PARTITIONS)
    ]
    variables = {"slurm_partitions": partitions, "slurm_topology": "tree"}
    inventory = {"slurm_controller": {"hosts": {"ctl": None}}, "slurm_compute": {"children": racks}}
    path = folder / f"{count}.json"
    path.write_text(json.dumps(inventory | {"all": {"vars": variables}}))
    return path


def measure(inventory, playbook):
    """Seconds, and the megabytes of the largest process."""
    started = time.monotonic()
    with tempfile.TemporaryFile() as log:
        argv = [tool("ansible-playbook"), "-i", inventory, playbook]
        settings = environment() | {"ANSIBLE_LOCAL_TEMP": str(inventory.parent / "local")}
        process = subprocess.Popen(argv, env=settings, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            log.seek(0)
            raise SystemExit(log.read().decode()[-3000:])
    return time.monotonic() - started, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.scale")
    parser.add_argument("--hosts", type=int, default=10_000)
    count = parser.parse_args().hosts
    with tempfile.TemporaryDirectory() as folder:
        small, large = (write_inventory(Path(folder), size) for size in (count // 10, count))
        empty, check = (measure(large, path)[0] for path in (HERE / "empty.yml", CHECKOUT / "playbooks" / "check.yml"))
        print(f"check, {count} hosts: {check:.1f} s, {check / empty:.2f} times an empty play ({empty:.1f} s)")
        few, many = (measure(inventory, HERE / "plan.yml") for inventory in (small, large))
        print(
            f"plan, {count} hosts: {many[0]:.1f} s and {many[1]:.0f} MB, "
            f"{many[0] / few[0]:.1f} and {many[1] / few[1]:.1f} times a tenth of them"
        )


if __name__ == "__main__":
    main()
