"""Real Slurm on made-up GPUs: files in each container's own /proc, /sys and /dev."""

import shlex

import pytest

from tests.cluster.harness import wait_for
from tests.gpu_files import amd, compute_instances, mig, nvidia, nvidia_bus

NODES = ("n01", "n02")
CONSENT = ["hardware:n[01-02]"]
COVERED = "/proc/driver /sys/bus/pci /sys/class"
A100 = "nvidia_a100-sxm4-40gb"
SMI = "/usr/local/bin/nvidia-smi"


def take_out(cluster, node):
    cluster.sh(node, f"umount --quiet {COVERED} || true; rm -rf /dev/nvidia* /dev/dri {SMI}")


def fit(cluster, node, files):
    take_out(cluster, node)
    script = [f"for folder in {COVERED}; do mount -t tmpfs tmpfs $folder; done"]
    for path, text in files.items():
        script.append(f"mkdir -p {path.rpartition('/')[0]}")
        if text is None:
            # The numbers of /dev/null.
            script.append(f"mknod -m 666 {path} c 1 3")
        else:
            script.append(f"ln -s {text[3:]} {path}" if text[:3] == "-> " else f"printf %s {shlex.quote(text)} >{path}")
    cluster.sh(node, "\n".join(script))


def variables(cluster, node, gres):
    job = cluster.as_alice(f"srun --nodelist={node} --gres={gres} env", "ctl")
    assert job.rc == 0, job.stderr
    return sorted(line for line in job.stdout.splitlines() if "_VISIBLE_DEVICES=" in line)


@pytest.fixture
def gpus(cluster):
    yield cluster
    for node in NODES:
        take_out(cluster, node)
    assert "remove /etc/slurm/gres.conf" in cluster.site(slurm_allow=CONSENT)
    # Slurm has drained the node that lost one.
    cluster.sh("ctl", "scontrol update NodeName=n01 State=UNDRAIN || true")
    wait_for(lambda: cluster.node_states()["n01"] == "idle")


def test_gpus_reach_jobs_and_a_lost_one_is_reported(gpus):
    cpus = gpus.sh("n01", "cat /sys/devices/system/cpu/online")
    fit(gpus, "n01", nvidia([0, 1], near=cpus))
    fit(gpus, "n02", amd(1, 100306, voltage="vddnb") | amd(2))
    gpus.site(slurm_allow=CONSENT)
    has_plugin = gpus.host("n01").run("ls /usr/lib*/*/slurm*/gpu_nvidia.so").rc == 0
    explicit = f"Name=gpu Type={A100} File=/dev/nvidia[0-1] Flags=nvidia_gpu_env"
    assert gpus.sh("ctl", "cat /etc/slurm/gres.conf").splitlines()[1:] == [
        "NodeName=n01 " + ("AutoDetect=nvidia" if has_plugin else explicit),
        "NodeName=n02 Name=gpu Type=gfx90a File=/dev/dri/renderD129 Flags=amd_gpu_env",
    ]
    assert variables(gpus, "n02", "gpu:1") == ["ROCR_VISIBLE_DEVICES=0"]
    assert variables(gpus, "n01", "gpu:1") == ["CUDA_VISIBLE_DEVICES=0"]
    assert variables(gpus, "n01", f"gpu:{A100}:2") == ["CUDA_VISIBLE_DEVICES=0,1"]

    gpus.sh("n01", f"rm -r /dev/nvidia1 /proc/driver/nvidia/gpus/{nvidia_bus(1)}")
    smi = f"#!/bin/sh\nmknod /dev/nvidia1 c 1 3\ncat <<E\n{compute_instances(1, {1: '3g.20gb', 2: '3g.20gb'})}E\n"
    fit(gpus, "n02", nvidia([0, 1], near=cpus) | mig(1, [1, 2]) | {SMI: smi})
    gpus.sh("n02", f"chmod +x {SMI}")
    run = gpus.attempt(slurm_allow=["hardware:n02"])
    # Given device files, n01's slurmd cannot start without one of them. That rolls nothing back.
    assert run.rc == 0 if has_plugin else "nothing was rolled back" in run
    assert f"Not as planned  n01: has lost GPUs (1 {A100})" in run
    assert f"Gres=gpu:{A100}:2" in gpus.sh("ctl", "grep NodeName=n01 /etc/slurm/slurm.conf")
    assert variables(gpus, "n02", "gpu:nvidia_a100_3g.20gb:2") == ["CUDA_VISIBLE_DEVICES=1,2"]

    # As after a boot.
    gpus.sh("n02", "rm /dev/nvidia1; systemctl restart slurmd; test -c /dev/nvidia1")
