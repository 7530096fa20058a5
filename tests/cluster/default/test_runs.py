"""Later runs: with nothing to do, with drift to mend, and with hosts missing."""

import re

from tests.cluster.harness import wait_for

CONF = "/etc/slurm/slurm.conf"
SPANK_CONF = "/etc/slurm/plugstack.conf.d/extra.conf"


def test_second_run_changes_nothing_with_one_call_per_host(cluster):
    before = cluster.fingerprint()
    run = cluster.site("-vvv")
    assert not run.changed
    assert cluster.fingerprint() == before
    assert (
        sorted(re.findall(r"Using module file \S+/(\w+)\.py", run.output))
        == ["controller_survey"] + ["host_survey"] * 4
    )


def test_drift_is_found_and_mended(cluster):
    good = cluster.sh("ctl", f"cat {CONF}")
    cluster.sh("ctl", f"echo MaxJobCount=77 >>{CONF}; scontrol reconfigure")
    cluster.sh("login", f"echo nonsense >{CONF}; chmod 0700 /etc/slurm")
    cluster.sh("n01", "systemctl stop slurmd")
    cluster.sh("n02", "chmod 0644 /etc/munge/munge.key")
    assert cluster.site("--check").changed == {"ctl", "login", "n01", "n02"}
    assert cluster.site().changed == {"ctl", "login", "n01", "n02"}
    assert {cluster.sh(name, f"cat {CONF}") for name in cluster.hosts} == {good}
    assert "= 77" not in cluster.sh("ctl", "scontrol show config | grep MaxJobCount")
    assert cluster.host("n02").file("/etc/munge/munge.key").mode == 0o400
    assert cluster.as_alice("srun -N3 true").rc == 0
    assert not cluster.site().changed


def test_broken_config_on_the_controller_is_mended(cluster):
    cluster.sh("ctl", f"echo nonsense >{CONF}")
    assert cluster.site().changed == {"ctl"}
    assert cluster.as_alice("srun -N3 true").rc == 0


def test_check_mode_shows_the_diff_and_changes_nothing(cluster):
    before = cluster.fingerprint()
    run = cluster.site("--check", "--diff", slurm_config={"minjobage": 600})
    assert "MinJobAge: (unset) -> 600  [reconfigure]" in run
    assert run.output.count("+MinJobAge=600") == 1
    assert cluster.fingerprint() == before


def test_only_our_own_files_are_removed(cluster):
    plugin = cluster.sh("n01", "ls /usr/lib*/slurm/spank_pbs.so /usr/lib/*/slurm-wlm/spank_pbs.so 2>/dev/null || true")
    plugins = [{"name": "extra", "path": plugin or "spank_pbs.so", "required": bool(plugin), "args": ["a=1"]}]
    cluster.sh("n01", "echo '# mine' >/etc/slurm/plugstack.conf.d/site.conf")
    cluster.site(slurm_spank_plugins=plugins)
    assert [name for name in cluster.hosts if cluster.host(name).file(SPANK_CONF).exists] == [
        "login",
        "n01",
        "n02",
        "n03",
    ]
    assert cluster.as_alice("srun -N3 true").rc == 0
    cluster.site(slurm_job_submit={})
    assert not cluster.host("n01").file(SPANK_CONF).exists
    assert not cluster.host("ctl").file("/etc/slurm/job_submit.lua").exists
    assert cluster.as_alice("sbatch --test-only --time=8-0 --wrap true").rc == 0
    assert cluster.host("n01").file("/etc/slurm/plugstack.conf.d/site.conf").exists
    cluster.site()


def test_limit_and_a_dead_node_leave_the_config_alone(cluster):
    good = cluster.sh("ctl", f"cat {CONF}")
    cluster.sh("n02", f"echo '# edited' >>{CONF}")
    assert cluster.site("--limit", "n02").changed == {"n02"}
    assert cluster.sh("n02", f"cat {CONF}") == good

    cluster.power_off("n03")
    cluster.sh("n01", "systemctl stop slurmd")
    run = cluster.site()
    assert "Unreachable, and left for the next run: n03" in run
    assert run.changed == {"n01"}
    assert cluster.sh("ctl", f"cat {CONF}") == good

    cluster.sh("ctl", "scontrol update NodeName=n03 State=DOWN Reason='Not responding'")
    cluster.power_on("n03")
    wait_for(lambda: cluster.node_states()["n03"] == "idle")


def test_reinstalled_node_rejoins_under_limit(cluster):
    cluster.reinstall("n03")
    assert cluster.site("--limit", "n03").changed == {"n03"}
    assert cluster.as_alice("srun -N3 --mpi=pmix mpi-sum").rc == 0
