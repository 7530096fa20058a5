import re

from tests.cluster.harness import wait_for

WHERE = "cat /proc/self/cgroup"


def test_user_without_a_job_is_refused(cluster):
    wait_for(lambda: not cluster.queue())
    refused = cluster.login("alice")
    assert refused.returncode == 255
    assert "you have no active jobs on this node" in refused.stderr


def test_administrators_always_get_in_and_keep_their_systemd_session(cluster):
    for user in ("root", "admin1", "operator1"):
        assert "/user.slice/" in cluster.login(user, WHERE).stdout, user


def test_login_lands_in_the_job_and_ends_with_it(cluster):
    job = cluster.submit("--chdir=/tmp --cpus-per-task=1", "ctl")
    script = f"{WHERE}; nproc; setsid sleep 7777 >/dev/null 2>&1 & cat /dev/fpga0 | head -c 1"
    login = wait_for(lambda: (done := cluster.login("alice", script)).stdout and done)
    cgroup, cores = login.stdout.split()
    assert f"/job_{job}/step_extern/" in cgroup
    assert cores == "1"
    assert "Operation not permitted" in login.stderr
    assert "sleep 7777" in cluster.on_node("pgrep --list-full --uid alice")
    cluster.sh("ctl", "scancel " + job)
    wait_for(lambda: not cluster.on_node("pgrep --uid alice || true"))


def test_other_services_keep_pam_systemd(cluster):
    assert cluster.on_node("grep -c '^session.*pam_systemd' /etc/pam.d/common-session") == "1"
    assert cluster.on_node("grep -l pam_slurm_adopt /etc/pam.d/*") == "/etc/pam.d/sshd"


def test_second_run_makes_one_call_on_the_node(cluster):
    run = cluster.site("-vvv")
    assert not run.changed
    assert sorted(re.findall(r"Using module file \S+/(\w+)\.py", run.output)) == ["controller_survey", "host_survey"]
