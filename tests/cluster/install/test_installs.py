"""The installed collection deploys the lab, on the oldest and the newest ansible-core."""

import shutil

from lab.publish import environments
from lab.publish.collection import User, git_url, tarball
from lab.shell import CHECKOUT
from tests.cluster.harness import wait_for
from tests.cluster.install.site import OLD_PYTHON, ROLES

SITE = "hpcops.slurm.site"


def test_tarball_on_the_oldest_core_and_python(cluster, tmp_path):
    user = User(tmp_path, environments.oldest_core())
    user.install(tarball(tmp_path))
    cluster.up()
    cluster.set_group("slurm_database", {"ctl": {}})
    cluster.set_group("slurm_rest", {"ctl": {}})
    shutil.copy(CHECKOUT / "examples" / "job_submit" / "require_account.lua", tmp_path)
    variables = {
        "ansible_python_interpreter": f"{OLD_PYTHON}/bin/python",
        "slurm_mariadb_config": {"innodb_buffer_pool_size": "64M", "innodb_log_file_size": "16M"},
        "slurm_accounting": {"accounts": [{"name": "physics"}], "users": [{"name": "alice", "accounts": ["physics"]}]},
        "slurm_job_submit": {"script": "require_account.lua", "tests": [{"sbatch": "", "expect": "reject"}]},
    }
    run = cluster.run_as(user, SITE, **variables)
    assert run.rc == 0 and "1 of 1 nodes are in service" in run
    assert cluster.as_alice("srun --account physics hostname", "ctl").stdout == "n01\n"
    wait_for(lambda: "physics" in cluster.sh("ctl", "sacct -nPX --allusers --format Account"))
    assert cluster.host("ctl").service("slurmrestd").is_running
    assert all(f"{OLD_PYTHON}/bin/python" in cluster.sh(host, "journalctl -t sudo") for host in cluster.hosts)

    again = cluster.run_as(user, ROLES, **variables)
    assert again.rc == 0 and not again.changed and "The cluster is unchanged" in again


def test_git_url_on_the_newest_core(cluster, tmp_path, tmp_path_factory):
    user = User(tmp_path, environments.newest_core())
    user.install(git_url(tmp_path_factory.mktemp("repository")))
    assert not {"tests", "lab", "collections"} & {path.name for path in user.collection.iterdir()}
    cluster.up(installed=True)
    run = cluster.run_as(user, SITE)
    assert run.rc == 0 and cluster.runs_a_job()

    cluster.set_group("slurm_compute", {"n01": {"ansible_port": 1}})
    changed = cluster.run_as(user, ROLES, slurm_config={"MinJobAge": 600})
    assert changed.rc == 0 and "Unreachable, and left for the next run: n01" in changed
    assert "600" in cluster.sh("ctl", "scontrol show config | grep MinJobAge")
    assert "DEPRECATION" not in run and "DEPRECATION" not in changed
