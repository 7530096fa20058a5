"""Put a survey for each host into a run's folder: eight kinds of hardware, some with GPUs."""

import sys
from pathlib import Path

from ansible_collections.hpcops.slurm.plugins.module_utils._platforms import all_packages
from ansible_collections.hpcops.slurm.plugins.plugin_utils._run import DONE, Outcome, Run

from tests.unit.plugin_utils.world import PLUGINS, controller, survey

INSTALLED = {
    "packages": dict.fromkeys((name for name in all_packages("debian") if "smd" not in name), "24.11.5-4"),
    "plugins": [*PLUGINS, "topology_tree", *(f"other_{number}" for number in range(100))],
    "arch": "x86_64",
    "pinned": True,
    "repository": None,
    "change": None,
    "metrics": None,
    "served": None,
}


def node(name, kind):
    cores = 16 * (1 + kind % 4)
    hardware = {"CPUs": 4 * cores, "Sockets": 2, "CoresPerSocket": cores, "ThreadsPerCore": 2}
    devices = [["nvidia", "h100", f"/dev/nvidia{index}"] for index in range(4)]
    gpus = {"devices": devices, "detector": None, "unusable": [], "unreadable": None, "has_conf": False}
    memory = 128_000 * (1 + kind)
    return survey(name, hardware=hardware | {"RealMemory": memory}, gpus=gpus if kind == 7 else None, **INSTALLED)


def main():
    (folder,) = Path(sys.argv[1]).glob("*/hpcops-slurm")
    run = Run(str(folder.parent))
    for index, host in enumerate(run.get("hosts")):
        found = controller(**INSTALLED) if host == "ctl" else node(host, index // 25 % 8)
        run.note("survey", host, Outcome(DONE, "", [{"survey": found}]))


if __name__ == "__main__":
    main()
