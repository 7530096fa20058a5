"""One busy cluster goes to a site's rebuild of 24.11, and then to 26.05."""

import os
import signal
import time

import pytest

from lab.upgrade import repositories
from tests.cluster.harness import wait_for
from tests.cluster.upgrade.jobs import UPGRADE, Jobs

UP = ["ctl", "ctl2", "login", "n01"]
NO_PMIX = {"StateSaveLocation": "/shared/state", "SlurmdTimeout": 15, "MpiDefault": "none"}


def need_26_05():
    try:
        repositories.ensure_next()
    except repositories.Unavailable as error:
        pytest.skip(str(error))


def test_a_rebuild_with_a_pause_and_a_node_that_is_down(cluster):
    jobs = Jobs(cluster, "rebuild")
    jobs.occupy(["ctl2", "n01"])
    queue, (old,) = cluster.queue(), cluster.versions()
    cluster.aim_at(repositories.REBUILD, "24.11")
    cluster.variables["slurm_upgrade"] = {"pause": True}
    # Were it powered off, each start of slurmctld would wait for its name.
    cluster.sh("n02", "systemctl kill --kill-whom=all ssh; systemctl stop ssh slurmd")
    # Only now, since any answer to a ping would return it to service.
    cluster.sh("ctl", "scontrol update NodeName=n02 State=DOWN Reason=repairs")

    began = time.time()
    assert "Paused after n01" in cluster.site(playbook=UPGRADE)
    assert cluster.versions(["login"]) == {old}
    assert cluster.timeout() == "15"
    run = cluster.site(playbook=UPGRADE)

    assert "left for site.yml to catch up: n02" in run
    assert cluster.versions(UP) == {old + repositories.SUFFIX}
    assert cluster.queue() == queue
    order = [("ctl2", "slurmdbd"), ("ctl", "slurmctld"), ("ctl2", "slurmd"), ("n01", "slurmd"), ("login", "slurmrestd")]
    starts = [cluster.starts(host, daemon, began) for host, daemon in order]
    assert [len(times) for times in starts] == [1] * len(order)
    assert starts == sorted(starts)
    assert len(list((cluster.lab.folder / "backups").glob("*.tar"))) == 1
    jobs.finish()


def test_what_26_05_lacks_is_found_in_check_mode(cluster):
    """Debian builds it without PMIx."""
    need_26_05()
    cluster.aim_at(repositories.NEXT, repositories.NEXT_RELEASE)
    run = cluster.refused("--check", playbook=UPGRADE, hosts=UP)
    assert "MpiDefault needs the plugin mpi_pmix, which the new packages lack" in run
    cluster.sh("ctl", "test ! -e /var/cache/hpcops-slurm-upgrade; ! grep -r /next /etc/apt")


def test_site_catches_up_the_node_that_was_down(cluster):
    cluster.aim_at(repositories.REBUILD, "24.11")
    cluster.variables["slurm_config"] = NO_PMIX
    cluster.sh("n02", "systemctl start ssh slurmd")
    cluster.site()
    assert len(cluster.versions()) == 1
    assert cluster.sh("ctl", "sinfo --noheader --nodes=n02 --format=%E") == "repairs"
    cluster.sh("ctl", "scontrol update NodeName=n02 State=UNDRAIN")


def test_26_05_with_a_kill_half_way(cluster):
    need_26_05()
    jobs = Jobs(cluster, "next")
    jobs.occupy(["ctl2", "n01"])
    meanwhile = jobs.submit("--nodelist=n02", gate="kill", command="printenv GREETING")
    wait_for(lambda: cluster.queue()[meanwhile][0] == "RUNNING")
    queue, history = cluster.queue(), cluster.history()
    probe = "from plugins.module_utils._upgrade.outlook import *; print(step_protocols('/var/spool/slurmd'))"
    assert cluster.sh("n02", f'cd /src; python3 -Bc "{probe}"') == repr({meanwhile: 42})
    cluster.aim_at(repositories.NEXT, repositories.NEXT_RELEASE)
    cluster.variables["slurm_upgrade"] = {}

    with cluster.start(playbook=UPGRADE) as process:
        for line in process.stdout:
            print(line, end="")
            assert "cannot be rehearsed" not in line
            if "PLAY [Convert the database that is on a controller]" in line:
                os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL
    cluster.sh("ctl", "! systemctl is-active slurmctld; grep SlurmdTimeout=65533 /etc/slurm/slurm.conf")
    jobs.open("kill")
    assert "hpcops.slurm.upgrade is half done" in cluster.refused("--limit", "ctl")

    assert "The cluster runs Slurm 26.05" in cluster.site(playbook=UPGRADE)

    (version,) = cluster.versions()
    assert version.startswith("26.05")
    assert cluster.timeout() == "15"
    del queue[meanwhile]
    assert queue.items() <= cluster.queue().items()
    jobs.finish()
    finished = dict.fromkeys([*history, *jobs.ids], "COMPLETED")
    assert len(finished) > len(jobs.ids)
    wait_for(lambda: cluster.history() == finished)
    assert cluster.node_states() == dict.fromkeys(["ctl2", "n01", "n02"], "idle")
    assert not cluster.site().changed
