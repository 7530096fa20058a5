"""Time each playbook other than site.yml, on the benchmark's cluster."""

import argparse
import json
import re

from lab import playbooks
from lab.hosts import Lab
from lab.images import ensure_image
from lab.shell import CHECKOUT, output, succeeds
from lab.upgrade import repositories
from tests.bench.timing import PING, Bench, node_names, print_heading


def given(**variables):
    return ["-e", json.dumps(variables)]


def compare_reading(bench):
    bench.compare("check", "hpcops.slurm.check")
    bench.compare("status", "hpcops.slurm.status")
    bench.compare("site --check --diff", arguments=["--check", "--diff"])
    bench.compare("The roles in a playbook, nothing changed", CHECKOUT / "examples" / "roles" / "cluster.yml")
    adopted = given(slurm_adopt=str(bench.lab.folder / "adopted"))
    bench.compare("adopt", "hpcops.slurm.adopt", adopted, repeats=1)


def compare_image(bench):
    container, inventory = bench.lab.container("image"), bench.lab.folder / "images.json"
    host = {"ansible_connection": "hpcops.slurm.enter", "ansible_enter_command": "docker exec -i " + container}
    inventory.write_text(json.dumps({"slurm_image": {"hosts": {"image": host}}}))
    options = ["--detach", "--pull", "never", "--network", "none", "--name", container]
    output("docker", "run", *options, ensure_image(installed=True), "sleep", "infinity")
    try:
        bench.compare("image, packages already installed", "hpcops.slurm.image", ["-i", str(inventory)], repeats=1)
    finally:
        succeeds("docker", "rm", "--force", container)


def compare_changing(bench, nodes):
    backups = given(slurm_backup={"folder": str(bench.lab.folder / "backups")})
    bench.compare("backup", "hpcops.slurm.backup", backups, repeats=1)
    consent = re.findall(r"overwrite:\w+=[\w-]+", bench.run("hpcops.slurm.restore", backups).stdout)
    bench.compare("restore", "hpcops.slurm.restore", [*backups, *given(slurm_allow=consent)], repeats=1)
    bench.compare("rotate_keys", "hpcops.slurm.rotate_keys", repeats=1)
    url = f"file://{repositories.MOUNT}/{repositories.REBUILD}"
    rebuild = given(slurm_repository={"url": url, "gpg_key": url + "/key.asc"}, slurm_version="24.11")
    bench.compare("upgrade, to a rebuild", "hpcops.slurm.upgrade", [*backups, *rebuild], repeats=1)
    bench.compare("retire, one node", "hpcops.slurm.retire", [*rebuild, *given(slurm_retire=nodes[-1])], repeats=1)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.other_playbooks")
    parser.add_argument("--nodes", type=int, default=32)
    nodes, lab = node_names(parser.parse_args().nodes), Lab("bench")
    bench = Bench(lab, repeats=3)
    repositories.ensure_rebuild()
    lab.create()
    try:
        volume = f"--volume={repositories.folder()}:{repositories.MOUNT}:ro"
        lab.start({name: name for name in ["ctl", *nodes]}, ensure_image(installed=True), [volume])
        bench.set_cluster(nodes)
        bench.seconds(PING)
        bench.seconds(playbooks.SITE)
        print_heading(f"1 controller and {len(nodes)} nodes")
        compare_reading(bench)
        compare_image(bench)
        compare_changing(bench, nodes)
    finally:
        lab.destroy()


if __name__ == "__main__":
    main()
