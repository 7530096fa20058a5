"""Real PMIx and Slurm RPMs, and a cluster that site.yml puts on them. The tests share it, in this order."""

import os
from pathlib import Path

import pytest

from lab.rpm import miniature
from lab.rpm.images import ensure_rpm_image
from lab.shell import output
from tests.cluster.harness import Cluster, wait_for
from tests.cluster.spank import check_lua_scripts

INVENTORY = Path(__file__).with_name("inventory") / "hosts.yml"
REPOSITORY = f"/var/lib/slurm-build/repository/el9/{os.uname().machine}"
OVERWRITE = "printf tampered | dd conv=notrunc bs=1 seek=100000"
MEMBERS = ["ctl", "login", "n01", "n02"]


class RpmCluster(Cluster):
    def up(self):
        self.lab.create()
        self.reinstall("builder")
        self.reset()
        output("docker", "cp", self.lab.container("builder") + ":/srv/sources", str(self.inventory.parent))

    def deploy(self):
        self.lab.start({name: name for name in MEMBERS}, ensure_rpm_image())
        self.site()

    def reinstall(self, name, hostname=None):
        self.lab.start({name: name}, ensure_rpm_image())

    def packages(self, name):
        rows = self.sh(name, "rpm -qa --qf '%{NAME} %{VERSION}-%{RELEASE}\\n' 'slurm*' 'pmix*'").splitlines()
        return dict(row.split() for row in rows)

    def sums_across_nodes(self):
        job = self.as_alice("srun --mpi=pmix --nodes=2 --ntasks=2 mpi-sum")
        assert job.stdout.strip() == "2 ranks on n01,n02 add up to 3", job.stderr


@pytest.fixture(scope="module")
def cluster():
    cluster = RpmCluster("rpm", INVENTORY)
    try:
        cluster.up()
        with cluster.start(playbook="hpcops.slurm.build") as process:
            for line in process.stdout:
                print(line, end="", flush=True)
        assert process.returncode == 0
        cluster.deploy()
        yield cluster
    finally:
        cluster.lab.destroy()


def test_mpi_runs_across_nodes_through_the_built_pmix(cluster):
    cluster.sums_across_nodes()
    assert cluster.sh(
        "n01", "ldconfig -p | awk '/libpmix.so.2 / {print $NF}' | xargs realpath | xargs rpm -qf"
    ).startswith("pmix-5")


def test_each_host_has_only_its_own_packages_all_signed(cluster):
    common = {"slurm", "pmix", "pmix-devel"}
    assert set(cluster.packages("ctl")) == common | {"slurm-slurmctld"}
    assert set(cluster.packages("login")) == common
    assert set(cluster.packages("n01")) == common | {"slurm-slurmd"}
    assert cluster.packages("builder") == {}
    signers = cluster.sh("n01", "rpm -q --qf '%{RSAHEADER:pgpsig}\\n' slurm pmix libjwt").splitlines()
    (key,) = {line.split("Key ID ")[1] for line in signers}
    assert key.upper() in cluster.sh("builder", f"grep signed_by {REPOSITORY}/manifest.json")
    assert not cluster.host("n01").file("/etc/yum.repos.d/epel.repo").exists


def test_the_plugins_are_there_and_need_no_gpu_driver(cluster):
    cluster.sh("n01", "test -f /usr/lib64/slurm/gpu_nvml.so; ! ldconfig -p | grep nvidia")
    cluster.sh("ctl", "grep -q 'patched by the site' /usr/lib64/slurm/job_submit_lua.so")
    assert cluster.node_states() == {"n01": "idle", "n02": "idle"}


def test_a_second_run_builds_nothing_and_changes_nothing(cluster):
    before = cluster.fingerprint(MEMBERS)
    run = cluster.site()
    assert run.changed == set()
    assert "compiling" not in run
    assert cluster.fingerprint(MEMBERS) == before


def test_lua_spank_scripts_run_on_the_built_plugin(cluster):
    check_lua_scripts(cluster, "login", "n02")
    assert cluster.sh("n02", "rpm -qf /usr/lib64/slurm/lua.so").startswith("hpcops-spank-lua-")


def test_neither_epel_nor_an_update_replaces_slurm(cluster):
    before = cluster.packages("n01")
    cluster.sh("n01", "dnf -qy install epel-release; dnf -qy update")
    assert cluster.packages("n01") == before
    assert "slurm-slurmd" in cluster.sh("n01", "dnf -q --disableexcludes=main list --upgrades")

    run = cluster.attempt("--limit", "n01", slurm_extra_packages=["slurm-gui"])
    assert run.rc != 0
    assert "Nothing was installed" in run
    assert cluster.packages("n01") == before

    cluster.sh("n01", "sed -i /^excludepkgs/d /etc/dnf/dnf.conf")
    cluster.site("--limit", "n01")
    cluster.sh("n01", "dnf -qy update")
    assert cluster.packages("n01") == before


def test_a_new_build_is_not_rolled_out_and_a_reinstalled_node_gets_the_old(cluster):
    job = cluster.submit("--nodelist=n01")
    wait_for(lambda: cluster.queue()[job][0] == "RUNNING")
    queue, packages, daemons = cluster.queue(), cluster.packages("n01"), cluster.fingerprint(["ctl", "n01"])
    cluster.variables["slurm_build"] = {
        "slurm": {"path": miniature.slurm(cluster.inventory.parent).name},
        "pmix": {"path": miniature.pmix(cluster.inventory.parent).name},
        "features": {**miniature.FEATURES, "nvml": False},
    }
    cluster.reinstall("n02")

    assert "published Slurm 24.11.90" in cluster.site()

    assert cluster.packages("n01") == cluster.packages("n02") == packages
    cluster.sh("builder", f"grep '.current.: .24.11.90' {REPOSITORY}/manifest.json")
    assert cluster.fingerprint(["ctl", "n01"]) == daemons
    assert cluster.queue() == queue
    cluster.sh("ctl", f"scancel {job}")


def test_an_extra_package_comes_from_the_installed_build_even_under_limit(cluster):
    extra = ["slurm-libpmi", "lab-alias"]
    cluster.site("--limit", "login", slurm_extra_packages=extra)
    assert cluster.site("--limit", "login", slurm_extra_packages=extra).changed == set()
    packages = cluster.packages("login")
    assert packages["slurm-libpmi"] == packages["slurm"] == cluster.packages("ctl")["slurm"]


def test_a_tampered_rpm_is_refused_from_the_builder_and_from_a_mirror(cluster):
    rpm = f"Packages/slurm-slurmd-{cluster.packages('ctl')['slurm']}.{os.uname().machine}.rpm"
    cluster.sh("builder", f"cp -a {REPOSITORY} /shared/mirror; cp -a {REPOSITORY} /shared/forged")
    cluster.sh("builder", f"rpmsign --delsign /shared/forged/{rpm}; createrepo_c -q /shared/forged")
    cluster.sh(
        "builder", f"cp -a {REPOSITORY} /shared/damaged; cd /shared/damaged; {OVERWRITE} of={rpm}; createrepo_c -q ."
    )
    cluster.sh("builder", f"cp /shared/forged/{rpm} {REPOSITORY}/{rpm}")
    cluster.sh("builder", "systemd-run --quiet python3 -m http.server --directory /shared 8080")
    cluster.reinstall("n02")

    def mirror(name):
        return {"url": f"http://builder:8080/{name}", "gpg_key": "http://builder:8080/mirror/RPM-GPG-KEY-slurm"}

    cases = [(None, "has been altered"), (mirror("forged"), "rpm is not signed"), (mirror("damaged"), "is damaged")]
    for repository, cause in cases:
        run = cluster.attempt("--limit", "n02", slurm_repository=repository)
        assert run.rc != 0
        assert cause in run
        assert Path(rpm).name in run
        assert cluster.packages("n02") == {}

    cluster.set_group("slurm_builder", {})
    cluster.site(slurm_repository=mirror("mirror"))
    assert cluster.packages("n02") == cluster.packages("n01")
    cluster.sh("ctl", "scontrol update nodename=n02 state=resume || true")
    cluster.sums_across_nodes()
