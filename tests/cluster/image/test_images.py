from lab.shell import output
from tests.cluster.harness import wait_for

KEY = "/etc/munge/munge.key"


def test_image_has_no_key_and_nothing_running(cluster):
    assert cluster.first_run.rc == 0, cluster.first_run
    assert "The controller was not asked" in cluster.first_run
    assert cluster.sh("builder", "find / -xdev -name '*munge.key' -o -name 'slurm.key'") == ""
    assert cluster.sh("builder", "pgrep 'munge|slurm' || true") == ""
    assert cluster.sh("builder", "systemctl is-enabled munge slurmd").split() == ["enabled"] * 2
    assert "pam_slurm_adopt.so" in cluster.sh("builder", "cat /etc/pam.d/sshd")


def test_node_boots_from_it_and_runs_a_job_given_only_its_key(cluster):
    output("docker", "commit", cluster.builder, cluster.tag)
    # As a provisioner would leave it: root's, and open to all.
    key = cluster.lab.folder / "munge.key"
    output("docker", "cp", f"{cluster.lab.container('ctl')}:{KEY}", str(key))
    key.chmod(0o644)
    cluster.lab.start({"n01": "n01"}, cluster.tag, ["--volume", f"{key}:{KEY}"])
    wait_for(lambda: cluster.node_states()["n01"] == "idle")
    job = cluster.as_alice("srun --nodelist=n01 --project=apollo sh -c 'hostname; echo $JOB_PROJECT'", "ctl")
    assert job.stdout.split() == ["n01", "apollo"], job.stderr
    assert cluster.sh("n01", "cat /tmp/prolog-ran") == "1"


def test_chroot_becomes_a_login_host_with_the_clusters_key_when_asked(cluster):
    variables = {"slurm_image": {"role": "login", "keys": True}, "slurm_spank_lua_scripts": []}
    with cluster.start_images("--limit", "login-image", **variables) as process:
        run = cluster.finish(process)
    assert run.rc == 0, run
    assert cluster.in_chroot("md5sum " + KEY) == cluster.sh("ctl", "md5sum " + KEY)
    assert cluster.in_chroot("systemctl is-enabled sackd; test ! -e /usr/sbin/slurmd; ls -A /proc") == "enabled"
    assert "--conf-server ctl:6817" in cluster.in_chroot("cat /etc/systemd/system/sackd.service.d/*")
