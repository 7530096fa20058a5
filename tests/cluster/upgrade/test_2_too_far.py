from lab.hosts import hostnames_in
from lab.images import ensure_image
from lab.shell import CHECKOUT
from tests.cluster.harness import Cluster
from tests.cluster.upgrade.jobs import UPGRADE

INVENTORY = CHECKOUT / "examples" / "single-host" / "hosts.yml"


def test_22_05_to_24_11_is_refused_with_the_versions_to_go_through():
    cluster = Cluster("upgrade-old", INVENTORY)
    cluster.lab.create()
    try:
        cluster.lab.start(hostnames_in(INVENTORY), ensure_image("bookworm", installed=True))
        cluster.reset()
        run = cluster.refused(playbook=UPGRADE, slurm_version="24.11")
        assert "the controller has 22.05" in run
        assert "Go through 23.02 or 23.11 first" in run
    finally:
        cluster.lab.destroy()
