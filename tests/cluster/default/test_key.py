"""The munge key is kept, and kept secret."""

import base64
import subprocess

from lab.shell import tool

KEY = "/etc/munge/munge.key"


def key_of(cluster, name):
    return base64.b64decode(cluster.sh(name, f"base64 {KEY}"))


def assert_hidden(key, output, cluster, folder):
    forms = [key, base64.b64encode(key), key.hex().encode()]
    texts = [output.encode(), *(path.read_bytes() for path in folder.rglob("*") if path.is_file())]
    texts += [cluster.sh("n02", "journalctl --output=cat --all").encode()]
    assert not [form for form in forms for text in texts if form[:24] in text]


def test_wrong_key_is_replaced_in_silence(cluster, tmp_path):
    key = key_of(cluster, "ctl")
    cluster.sh("n02", f"head -c 128 /dev/urandom >{KEY}; systemctl restart munge")
    # Ansible removes its temporary folder at the end, so look while the key is in use.
    seen = tmp_path / "seen"
    with cluster.start("-vvv", "--diff", env={"ANSIBLE_LOCAL_TEMP": str(tmp_path / "tmp")}) as process:
        lines = []
        for line in process.stdout:
            lines.append(line)
            if line.startswith(("PLAY [Apply to running", "PLAY [Verify")):
                subprocess.run(["cp", "-rT", tmp_path / "tmp", seen], capture_output=True)
    assert process.returncode == 0, "".join(lines)
    assert list(seen.rglob("*.pickle"))
    assert key_of(cluster, "n02") == key
    assert_hidden(key, "".join(lines), cluster, tmp_path)
    assert cluster.as_alice("srun -w n02 true").rc == 0


def test_key_replaced_under_a_running_munged_is_taken_up(cluster):
    cluster.sh("n01", f"cp -p {KEY} /root/key; head -c 128 /dev/urandom >{KEY}; systemctl restart munge")
    cluster.sh("n01", f"sleep 1.5; cat /root/key >{KEY}; rm /root/key")
    assert cluster.site().changed == {"n01"}
    assert cluster.as_alice("srun -w n01 true").rc == 0


def test_supplied_key_must_be_the_clusters_and_may_be_vaulted(cluster, tmp_path):
    key = key_of(cluster, "ctl")
    other = base64.b64encode(bytes(range(64))).decode()
    run = cluster.refused("-vvv", slurm_munge_key_base64=other)
    assert "not the one that the cluster uses" in run
    assert other[:24] not in run

    password, vaulted = tmp_path / "password", cluster.inventory.parent / "munge.key"
    password.write_text("open sesame")
    vaulted.write_bytes(key)
    vault = [tool("ansible-vault"), "encrypt", "--vault-password-file", password, vaulted]
    subprocess.run(vault, check=True, stdin=subprocess.DEVNULL, capture_output=True)
    cluster.sh("n02", f"rm {KEY}")
    run = cluster.site("-vvv", "--diff", "--vault-password-file", str(password), slurm_munge_key="munge.key")
    assert run.changed == {"n02"}
    assert key_of(cluster, "n02") == key
    assert_hidden(key, run.output, cluster, tmp_path)


def test_reinstalled_controller_keeps_the_key_and_needs_its_state(cluster):
    key, config = key_of(cluster, "ctl"), cluster.sh("ctl", "cat /etc/slurm/slurm.conf")
    job = cluster.submit("--hold")
    cluster.sh("ctl", "systemctl stop slurmctld; tar -C /var/spool -cf /shared/state.tar slurmctld")
    cluster.reinstall("ctl")
    cluster.power_off("n03")
    others = ["login", "n01", "n02"]

    assert "holds no state" in cluster.refused(hosts=others)
    assert "Bring a compute node up" in cluster.refused("--limit", "ctl", hosts=others)
    cluster.sh("ctl", "tar -C /var/spool --numeric-owner -xf /shared/state.tar")
    assert cluster.site().changed == {"ctl"}
    assert key_of(cluster, "ctl") == key
    assert cluster.sh("ctl", "cat /etc/slurm/slurm.conf") == config
    assert job in cluster.queue()

    cluster.sh("ctl", f"scancel {job}")
    cluster.power_on("n03")
    cluster.site()
