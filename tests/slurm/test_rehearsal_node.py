"""What a rehearsed slurmd says, beside a live one with jobs."""

import pytest

from tests.slurm.rehearsal_cluster import (
    NO_HARM,
    SLURM_CONF,
    cgroup_conf,
    harm,
    rehearse,
    start_cluster,
    wait_until,
)

CGROUPS = SLURM_CONF + "ProctrackType=proctrack/cgroup\nTaskPlugin=task/cgroup,task/affinity\n"
FATAL = [
    ("slurm.conf", SLURM_CONF + "SlurmdTimout=1\n", "SlurmdTimout"),
    ("slurm.conf", SLURM_CONF + "TaskPlugin=task/gone\n", "task/gone"),
    ("slurm.conf", SLURM_CONF.replace("NodeName=n1", "NodeName=n9"), "n1"),
    ("gres.conf", "Name=gpu Fiel=/dev/gpu0\n", "Fiel"),
    ("gres.conf", "Name=gpu File=/dev/gpu[1-2]\n", "/dev/gpu2"),
    ("cgroup.conf", "ConstrainCore=yes\n", "ConstrainCore"),
    ("cgroup.conf", "CgroupPlugin=cgroup/v3\n", "cgroup/v3"),
    ("plugstack.conf", "required /usr/lib/gone.so\n", "Failed to load plugin /usr/lib/gone.so"),
    ("plugstack.conf.d/site.conf", "required /etc/passwd\n", "invalid ELF header"),
]


@pytest.fixture(scope="module")
def host(slurm_host):
    start_cluster(slurm_host)
    return slurm_host


@pytest.mark.parametrize(("name", "text", "words"), FATAL, ids=[words for _, _, words in FATAL])
def test_gives_the_daemons_words(host, name, text, words):
    assert words in rehearse(host, files={f"/etc/slurm/{name}": text}, node="n1")["fatal"]


def test_an_optional_plugin_may_be_missing(host):
    assert harm(rehearse(host, files={"/etc/slurm/plugstack.conf": "optional gone.so\n"}, node="n1")) == NO_HARM


def test_a_file_to_be_removed_is_not_read(host):
    broken = "/etc/slurm/plugstack.conf.d/broken.conf"
    host.write(broken, "required gone.so\n")
    try:
        assert "gone.so" in rehearse(host, node="n1")["fatal"]
        assert harm(rehearse(host, files={broken: None, "/etc/slurm/never-there": None}, node="n1")) == NO_HARM
    finally:
        host.run(f"rm {broken}")


def test_cgroups_that_it_may_not_touch_hide_no_fault_and_make_none(host):
    files = {"/etc/slurm/cgroup.conf": "CgroupPlugin=cgroup/v1\nConstrainCores=yes\nConstrainRAMSpace=yes\n"}
    text = CGROUPS + "JobAcctGatherType=jobacct_gather/cgroup\nPrologFlags=Contain,X11\n"
    text += "" if host.version == "22.05" else "TaskPluginParam=OOMKillStep\n"
    assert harm(rehearse(host, text, files, node="n1")) == NO_HARM
    files["/etc/slurm/plugstack.conf"] = "required gone.so\n"
    assert "gone.so" in rehearse(host, CGROUPS, files, node="n1")["fatal"]


def test_cgroup_plugins_need_cgroups(host):
    files = {"/etc/slurm/cgroup.conf": "CgroupPlugin=disabled\n"}
    assert "disabled" in rehearse(host, CGROUPS, files, node="n1")["fatal"]


def test_the_live_daemon_and_its_jobs_are_untouched(host):
    host.write("/usr/local/bin/health", "#!/bin/sh\ntouch /var/lib/slurm/slurmd-n1/checked\n")
    host.run("chmod 755 /usr/local/bin/health")
    look = """
        find /var/lib/slurm/slurmd-n1 /run/slurmd* -type f,s -printf '%p %i %T@\\n'
        find /sys/fs/cgroup -type d; pgrep -a 'slurm|sleep'; squeue -ho '%i %T'; sinfo -hN -o '%N %T'
    """
    before = host.run(look).stdout
    text = SLURM_CONF + "HealthCheckProgram=/usr/local/bin/health\nHealthCheckInterval=1\n"
    verdict = rehearse(host, text, {"/etc/slurm/cgroup.conf": cgroup_conf(host)}, node="n1")
    assert verdict == {"fatal": None, "unable": None, "jobs": None, "ended": []}
    assert host.run(look).stdout == before
    host.run("scancel 1")
    wait_until(host, "test $(pgrep -cu alice -x sleep) = 1")
