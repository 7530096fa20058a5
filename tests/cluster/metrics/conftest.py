import pytest

from lab.hosts import hostnames_in
from lab.images import chosen_base, ensure_image
from lab.metrics.packages import MOUNT, SOURCE, ensure_repository
from lab.shell import CHECKOUT
from tests.cluster.harness import Cluster, wait_for

INVENTORY = CHECKOUT / "examples" / "metrics" / "hosts.yml"


@pytest.fixture(scope="session")
def deployed():
    """A cluster with a running job, a waiting array and a drained node. `first_run` is the run that made it."""
    cluster = Cluster("metrics", INVENTORY)
    volumes = [f"{ensure_repository(chosen_base())}:{MOUNT}:ro", f"{CHECKOUT}:/src:ro"]
    cluster.lab.create()
    try:
        image = ensure_image(chosen_base(), installed=True)
        cluster.lab.start(hostnames_in(INVENTORY), image, [f"--volume={volume}" for volume in volumes])
        cluster.reset()
        cluster.sh("mon", f"! command -v collectd; echo '{SOURCE}' >/etc/apt/sources.list.d/collectd.list")
        cluster.first_run = cluster.site()
        cluster.sh("ctl", "scontrol update NodeName=n03 State=DRAIN Reason='bad DIMM'")
        job = cluster.submit("--partition=gpu-a100 --cpus-per-task=3 --mem=10 --gres=gpu:1", "ctl")
        cluster.submit("--partition=batch,staff_2.0 --array=1-5 --hold", "ctl")
        wait_for(lambda: cluster.sh("ctl", f"squeue --noheader --job={job} --format=%T") == "RUNNING")
        yield cluster
    finally:
        cluster.lab.destroy()


@pytest.fixture
def cluster(deployed):
    deployed.reset()
    return deployed
