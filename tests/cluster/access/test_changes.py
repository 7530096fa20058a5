from lab.vm.machines import ssh
from tests.cluster.harness import wait_for
from tests.unit.module_utils.access.stacks import EL

NODES = ("n01", "n02")
SSHD = "/etc/pam.d/sshd"
CONTAIN = ["change:PrologFlags=Contain"]
# A rule of the site's that, like a broken gate, ends every new login for as long as the gate is there.
SPOILER = f"account requisite pam_exec.so quiet /bin/sh -c [! grep -v pam_exec {SSHD} | grep -q default=die]"


def enters(cluster, user):
    return [name for name in NODES if ssh(cluster.lab, name, user, "true").returncode == 0]


def pam_files(cluster, name):
    return cluster.sh(name, "md5sum /etc/pam.d/* /etc/authselect/* 2>/dev/null || true")


def test_gate_waits_for_older_jobs_and_then_follows_jobs(cluster):
    old = cluster.submit("--nodelist=n01 --mem=10", "ctl")
    wait_for(lambda: cluster.queue()[old][0] == "RUNNING")
    cluster.variables = {"slurm_ssh_adopt": True, "slurm_allow": CONTAIN}
    run = cluster.site()
    assert "SSH stays open to all on n01, since the owners of jobs that are older than PrologFlags=Contain" in run
    assert cluster.queue()[old][0] == "RUNNING"
    assert enters(cluster, "alice") == ["n01"]
    assert enters(cluster, "operator1") == list(NODES)

    cluster.sh("ctl", "scancel " + old)
    cluster.submit("--nodelist=n02 --mem=10", "ctl")
    wait_for(lambda: old not in cluster.queue() and enters(cluster, "alice") == list(NODES))


def test_failed_login_undoes_the_change_at_once_or_by_the_timer(cluster):
    """n01 keeps Ansible's shared connection. n02, whose gate was removed by hand, has none and is cut off."""
    cluster.sh("n02", f"sed -i '/^account.*pam_slurm_adopt/d;/^account.*success=.*pam_succeed_if/d' {SSHD}")
    for name in NODES:
        cluster.sh(name, f"sed -i '1a {SPOILER}' {SSHD}")
    before = {name: pam_files(cluster, name) for name in NODES}
    cluster.set_group("cut_off", {"n02": {"ansible_ssh_args": "-S none"}})
    run = cluster.attempt(slurm_ssh_adopt={"undo_after": 10})
    assert run.rc != 0
    assert "n01: a new login failed with pam_slurm_adopt on. The previous file is back." in run
    assert "n02: a new login failed with pam_slurm_adopt on. The host puts the previous file back" in run
    assert pam_files(cluster, "n01") == before["n01"]
    wait_for(lambda: pam_files(cluster, "n02") == before["n02"])
    assert enters(cluster, "operator1") == list(NODES)
    for name in NODES:
        cluster.sh(name, f"sed -i /pam_exec/d {SSHD}")


def test_switching_off_leaves_the_sites_own_files(cluster):
    assert cluster.site(slurm_ssh_adopt=False).changed >= {"n02"}
    assert cluster.sh("n02", f"cat {SSHD}") == EL["sshd"].strip()
    assert cluster.sh("n02", "cat /etc/authselect/password-auth") == EL["password-auth"].strip()
    assert not cluster.sh("n02", "find /etc -name '*hpcops-slurm-undo*' -o -name '*.before-hpcops-slurm'")
    assert enters(cluster, "alice") == list(NODES)
