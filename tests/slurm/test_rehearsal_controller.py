"""What a rehearsed slurmctld says of changes to a live cluster."""

import pytest

from tests.slurm.rehearsal_cluster import (
    CONFIG,
    NO_HARM,
    SLURM_CONF,
    STATE,
    changed,
    harm,
    rehearse,
    start_cluster,
    submit,
    wait_until,
    without_node,
)

ACCOUNTING = """\
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,qos,limits
AccountingStorageTRES=gres/gpu
PriorityType=priority/multifactor
PriorityWeightFairshare=10
PriorityWeightTRES=gres/gpu=1
PreemptType=preempt/qos
PreemptMode=requeue
PartitionName=new Nodes=n1 QOS=new AllowQOS=new TRESBillingWeights="CPU=1,GRES/gpu=2"
"""
HARMS = {
    "busy node removed": (without_node("n2"), {}, {"2": "n2"}),
    "partition of running jobs renamed": (changed("=batch N", "=b N"), {}, {"1": "(batch)", "2": "(batch)"}),
    "partition of pending jobs renamed": (changed("=long", "=l"), {}, {"3": "(long)", "4_[1-5]": "(long)"}),
    "core layout": (changed("7002 CPUs=4", "7002 CPUs=8"), {}, {"2": "socket/core"}),
    "busy node set down": (SLURM_CONF + "DownNodes=n2 State=DOWN Reason=x\n", {}, {"2": "DOWN node n2"}),
    "fewer GPUs": (
        changed("gpu:2", "gpu:1"),
        {"/etc/slurm/gres.conf": "NodeName=n1 Name=gpu File=/dev/gpu0\n"},
        {"1": "GRES"},
    ),
    "with accounting": (without_node("n2") + ACCOUNTING, {}, {"2": "n2"}),
}
FATAL = {
    "SlurmctldTimout=10": "unrecognized key: SlurmctldTimout",
    "MaxJobCount=many": "MaxJobCount",
    "SchedulerType=sched/gone": "sched/gone",
    "MCSPlugin=mcs/gone": "mcs/gone",
    "NodeName=n1": "Duplicated NodeName n1",
    "PartitionName=p Nodes=nowhere": "Invalid node names in partition p",
    "JobSubmitPlugins=lua": "job_submit.lua",
    "no setting": f"slurm.conf line {len(SLURM_CONF.splitlines()) + 1}",
    "Include gone.conf": "/etc/slurm/gone.conf",
    "AccountingStorageTRES=gres/gpu": "slurmdbd is required",
    "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageTRES=gress/gpu": "Unknown tres type",
    "ClusterName=other": f"{STATE}/clustername",
    "SlurmUser=nobody-at-all": "nobody-at-all",
}
HARMLESS = {
    "nothing": SLURM_CONF,
    "idle node removed": without_node("n3"),
    "busy node out of a partition": changed("batch Nodes=ALL", "batch Nodes=n3"),
    "a limit": changed("=long", "=long MaxTime=10"),
    "10,000 nodes that do not resolve": SLURM_CONF + "NodeName=x[1-10000]\n",
    "a new QOS and TRES": SLURM_CONF + ACCOUNTING,
    "backup controllers": SLURM_CONF + "SlurmctldHost=spare\nSlurmctldHost=other(192.0.2.7)\n",
    "on the backup controller": changed("SlurmctldHost=ctl", "SlurmctldHost=first\nSlurmctldHost=ctl"),
    "controller address": changed("Host=ctl", "Host=ctl(192.0.2.8)") + "CommunicationParameters=NoCtldInAddrAny\n",
    "another munge socket": SLURM_CONF + "AuthInfo=socket=/var/lib/other/munge.socket\n",
    "a quiet log": SLURM_CONF + "SlurmctldDebug=quiet\n",
    "CRLF": SLURM_CONF.replace("\n", "\r\n"),
}


@pytest.fixture(scope="module")
def host(slurm_host):
    start_cluster(slurm_host)
    return slurm_host


def assert_ends(verdict, expected):
    assert (verdict["fatal"], verdict["unable"]) == (None, None)
    assert [job["id"] for job in verdict["ended"]] == list(expected)
    assert all(expected[job["id"]] in job["reason"] for job in verdict["ended"]), verdict


def stop_controller(host):
    host.run("pkill -x slurmctld")
    wait_until(host, "! pgrep -x slurmctld")


def test_jobs_that_have_only_just_started_are_described(host):
    verdict = rehearse(host, changed("=long", "=l", without_node("n2")))
    assert verdict["jobs"] == 4
    assert [(job["id"], job["user"], job["state"], job["nodes"], job["partition"]) for job in verdict["ended"]] == [
        ("2", "alice", "RUNNING", "n2", "batch"),
        ("3", "alice", "PENDING", "", "long"),
        ("4_[1-5]", "alice", "PENDING", "", "long"),
    ]


@pytest.mark.parametrize("name", HARMS)
def test_names_the_jobs_that_would_end(host, name):
    text, files, expected = HARMS[name]
    assert_ends(rehearse(host, text, files), expected)


@pytest.mark.parametrize("line", FATAL)
def test_gives_the_daemons_words_for_a_fatal_line(host, line):
    verdict = rehearse(host, SLURM_CONF + line + "\n")
    assert FATAL[line] in verdict["fatal"]
    assert (verdict["unable"], verdict["jobs"]) == (None, 4)


@pytest.mark.parametrize("name", HARMLESS)
def test_raises_no_false_alarm(host, name):
    assert harm(rehearse(host, HARMLESS[name])) == NO_HARM


def test_reads_the_new_files_beside_slurm_conf(host):
    text = without_node("n2") + "Include more/nodes.conf\nJobSubmitPlugins=lua\n"
    script = "function slurm_job_submit() return 0 end\nfunction slurm_job_modify() return 0 end\n"
    files = {"/etc/slurm/more/nodes.conf": "NodeName=n2 CPUs=4\n", "/etc/slurm/job_submit.lua": script}
    assert harm(rehearse(host, text, files)) == NO_HARM
    assert "job_submit.lua:3" in rehearse(host, text, {**files, "/etc/slurm/job_submit.lua": script + "end"})["fatal"]


def test_a_broken_live_config_does_not_matter(host):
    host.write(CONFIG, "oops\nOops=1\n" + changed(STATE, "/var/lib/edited"))
    try:
        assert_ends(rehearse(host, without_node("n2")), {"2": "n2"})
    finally:
        host.write(CONFIG, SLURM_CONF)


def test_a_stopped_controller_is_rehearsed_from_its_state(host):
    stop_controller(host)
    try:
        assert rehearse(host) == {"fatal": None, "unable": None, "jobs": 4, "ended": []}
        for text, files, expected in HARMS.values():
            verdict = rehearse(host, text, files)
            assert_ends(verdict, expected)
            assert verdict["jobs"] == 4
        assert rehearse(host, SLURM_CONF + "Oops=1\n")["jobs"] is None
    finally:
        host.run("slurmctld")


def test_a_start_that_slurm_has_not_saved_is_seen(host):
    """The backfill scheduler does not save the queue when it starts a job."""
    stop_controller(host)
    host.write(CONFIG, changed("batch_sched_delay=0", "sched_interval=-1,bf_interval=1"))
    host.run("slurmctld")
    try:
        job = submit(host, "-w n3 --begin=now+2")
        wait_until(host, "test $(pgrep -cu alice -x sleep) = 3")
        assert_ends(rehearse(host, changed("7003 CPUs=4", "7003 CPUs=8")), {job: "socket/core"})
    finally:
        host.run("scancel -w n3")
        stop_controller(host)
        host.write(CONFIG, SLURM_CONF)
        host.run("slurmctld")


def test_a_busy_queue_raises_no_false_alarm(host):
    task = submit(host, "-w n3 --array=7")
    wait_until(host, f"squeue -h -t R -j {task} | grep -q n3")
    churn = """
        while test ! -e /tmp/calm; do
            job=$(sbatch --parsable -o /dev/null -w n1 --wrap 'sleep 0.5')
            sbatch -o /dev/null -w n2 --array=1-2 --wrap true
            sleep 0.3; scontrol requeue $job; sleep 0.2
        done
    """
    host.write("/tmp/churn", churn)
    host.run("cd /tmp; setsid sh /tmp/churn >/dev/null 2>&1 & sleep 1.5")
    try:
        assert harm(rehearse(host)) == NO_HARM
        assert_ends(rehearse(host, without_node("n3")), {f"{task}_7": "n3"})
    finally:
        host.run("touch /tmp/calm")
