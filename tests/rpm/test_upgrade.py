"""From one release of the site's RPMs to the next, through the builder, under running jobs."""

from pathlib import Path

from lab.rpm import miniature, prebuilt
from lab.rpm.images import ensure_rpm_image
from lab.shell import CHECKOUT
from tests.cluster.harness import Cluster
from tests.cluster.upgrade.jobs import UPGRADE, Jobs

INVENTORY = Path(__file__).with_name("upgrade") / "hosts.yml"
HOSTS = ["ctl", "n01"]


def releases(cluster):
    script = "rpm -qa --qf '%{NAME} %{RELEASE}\\n' 'slurm*' 'pmix*' 'hpcops*'"
    return {(host, *line.split()) for host in HOSTS for line in cluster.sh(host, script).splitlines()}


def deploy(cluster):
    cluster.lab.create()
    cluster.lab.start({host: host for host in HOSTS}, ensure_rpm_image())
    cluster.reset()
    folder = cluster.inventory.parent
    cluster.variables = {
        "slurm_build": {
            "slurm": {"path": prebuilt.slurm(folder).name},
            "pmix": {"path": miniature.pmix(folder).name},
            "features": {**miniature.FEATURES, "nvml": False, "spank_lua": True},
            "release": "1",
        },
        "slurm_spank_lua_scripts": [str(CHECKOUT / "tests/cluster/upgrade/inventory/files/greet.lua")],
        "slurm_backup": {"folder": str(cluster.lab.folder / "backups")},
    }
    cluster.site()


def test_a_new_release_of_the_rpms_is_rolled_out_under_running_jobs():
    cluster = Cluster("rpm-upgrade", INVENTORY)
    try:
        deploy(cluster)
        jobs = Jobs(cluster, "rpm", submit_host="ctl")
        jobs.occupy(["n01"])
        queue, before = cluster.queue(), releases(cluster)
        assert {("n01", name, "1.el9") for name in ("slurm-slurmd", "pmix-devel", "hpcops-spank-lua")} <= before
        build = cluster.variables["slurm_build"]
        build.update(release="2", pmix={**build["pmix"], "configure_options": ["--enable-debug"]})

        run = cluster.site(playbook=UPGRADE, slurm_version="24.11")

        assert "cannot be rehearsed" not in run
        assert releases(cluster) == {(host, name, "2.el9") for host, name, _ in before}
        assert cluster.queue() == queue
        assert cluster.sh("n01", "readlink /proc/$(systemctl show -P MainPID slurmd)/exe") == "/usr/sbin/slurmd"
        jobs.finish()
        assert not cluster.site().changed
    finally:
        cluster.lab.destroy()
