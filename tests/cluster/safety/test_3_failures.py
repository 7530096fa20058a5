"""What no check can foresee is rolled back, and what is interrupted is finished."""

import os
import signal
import time

import pytest

from tests.cluster.harness import wait_for

HOSTS = ["ctl", "login", "n01", "n02", "n03"]
CONTENTS = "cat /etc/slurm/*.conf"
LIVE_AGE = "scontrol show config | awk '/^MinJobAge/ {print $3}'"


def read_until(process, text):
    seen = []
    for line in process.stdout:
        seen.append(line)
        if text in line:
            return
    pytest.fail("".join(seen))


@pytest.fixture
def contents(busy):
    return {name: busy.sh(name, CONTENTS) for name in HOSTS}


def assert_rolled_back(cluster, run, contents):
    assert run.rc != 0
    assert "failed and was rolled back" in run
    assert {name: cluster.sh(name, CONTENTS) for name in HOSTS} == contents
    assert cluster.sh("ctl", LIVE_AGE) == "300"
    assert cluster.as_alice("srun -w n03 true").rc == 0
    assert not cluster.site().changed


def test_node_that_cannot_take_the_config_rolls_every_host_back(busy, contents):
    # Only one node of a kind rehearses, so nothing foresees that n03's copy of this file is bad.
    for name in HOSTS:
        busy.sh(name, f"echo {'Nonsense=1' if name == 'n03' else 'KillWait=31'} >/etc/site.conf")
    run = busy.attempt(slurm_config={"Include": "/etc/site.conf", "MinJobAge": 600})
    assert "Nonsense" in run
    assert_rolled_back(busy, run, contents)


def test_controller_that_dies_is_brought_back(busy, contents):
    # The rehearsal has a network of its own, in which this port is free.
    # The rollback must not bring this edit to life.
    busy.sh("ctl", "echo nonsense >>/etc/slurm/slurm.conf")
    busy.sh("ctl", "systemd-run --unit=squatter systemd-socket-activate --listen=7817 --accept true")
    run = busy.attempt(
        slurm_config={"MinJobAge": 600, "SlurmctldPort": 7817}, slurm_allow=["change:SlurmctldPort=7817"]
    )
    busy.sh("ctl", "systemctl stop squatter")
    assert "ctl: slurmctld " in run
    assert "Address already in use" in run
    assert_rolled_back(busy, run, contents)


def test_unwritable_host_rolls_back(busy, contents):
    busy.sh("n02", "mount --bind /etc/slurm /etc/slurm; mount -o remount,bind,ro /etc/slurm")
    run = busy.attempt(slurm_config={"MinJobAge": 600})
    busy.sh("n02", "umount /etc/slurm")
    assert "Read-only file system" in run
    assert_rolled_back(busy, run, contents)


def test_node_that_was_broken_already_rolls_nothing_back(busy):
    busy.sh("n03", "systemctl stop slurmd; echo 'required /nowhere.so' >/etc/slurm/plugstack.conf.d/bad.conf")
    run = busy.attempt(slurm_config={"MinJobAge": 600})
    assert run.rc != 0
    assert "nothing was rolled back" in run
    assert "n03: slurmd " in run
    assert "/nowhere.so" in run
    assert busy.sh("ctl", LIVE_AGE) == "600"
    busy.sh("n03", "rm /etc/slurm/plugstack.conf.d/bad.conf")
    busy.site()


def test_second_run_at_the_same_time_is_refused(busy):
    with busy.start(slurm_config={"MinJobAge": 601}) as first:
        read_until(first, "PLAY [Rehearse")
        first.send_signal(signal.SIGSTOP)
        second = busy.attempt(slurm_config={"MinJobAge": 602})
        first.send_signal(signal.SIGCONT)
        assert busy.finish(first).rc == 0
    assert second.rc != 0
    assert f"(process {first.pid})" in second
    assert busy.sh("ctl", LIVE_AGE) == "601"


def test_slurmd_that_a_killed_run_stopped_comes_back_by_itself(busy):
    busy.variables = {"slurm_config": {"SlurmdTimeout": 30}, "slurm_nodes": [{"name": "n03", "CPUs": 1}]}
    with busy.start() as process:
        read_until(process, "PLAY [Apply to the controller")
        os.killpg(process.pid, signal.SIGKILL)
    assert not busy.host("n03").service("slurmd").is_running
    wait_for(lambda: busy.host("n03").service("slurmd").is_running, 30)
    busy.variables = {}
    busy.site()
    wait_for(lambda: busy.node_states()["n03"] == "idle", 10)


STAGES = [
    "Rehearse",
    "Hold",
    "Apply to running nodes",
    "Apply to the controller",
    "Apply to the other",
    "Verify",
    "Report",
]


@pytest.mark.parametrize("stage", STAGES)
def test_killed_run_is_finished_by_the_next(busy, stage):
    size = 1000 + STAGES.index(stage)
    # MaxJobCount needs a restart on older releases, and n03 is held and restarted as it is redefined.
    busy.variables = {"slurm_config": {"MaxJobCount": size}, "slurm_nodes": [{"name": "n03", "RealMemory": size}]}
    with busy.start() as process:
        read_until(process, f"PLAY [{stage}")
        time.sleep(0 if stage == "Report" else 0.25)
        os.killpg(process.pid, signal.SIGKILL)
    busy.site()
    assert busy.sh("ctl", "scontrol show config | awk '/^MaxJobCount/ {print $3}'") == str(size)
    assert busy.sh("ctl", "sinfo --noheader --nodes=n03 --format=%m") == str(size)
    wait_for(lambda: busy.node_states()["n03"] == "idle", 10)
    assert "holder" not in busy.sh("ctl", "cat /var/lib/hpcops-slurm/lock.json")
    assert not busy.site().changed
