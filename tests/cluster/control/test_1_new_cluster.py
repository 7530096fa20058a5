"""The production example from its first run on, through the death of its primary."""

import base64
import json
import subprocess

import pytest

from plugins.module_utils._layout import SECRETS
from tests.cluster.control.steps import await_record, is_old, submit_over_rest, token_of_alice
from tests.cluster.harness import wait_for

PASSWORD = "p#a ss\\'w0rd-$(x)"
FILES_OPEN_TO_ALL = "find /etc /var/lib/hpcops-slurm /var/log /var/spool /run /tmp /root /shared -type f -perm -o=r"


def traces(secret):
    """The ways in which a secret could be written down."""
    return [secret, base64.b64encode(secret)[:20], secret.hex().encode()]


def secrets_of(cluster):
    found = {}
    for name, path in SECRETS.items():
        if cluster.host("ctl2").file(path).exists:
            found[name] = base64.b64decode(cluster.sh("ctl2", f"base64 {path}"))
    return found


def assert_nothing_leaked(cluster, output, control_folder):
    known = secrets_of(cluster)
    password = known["database_password"].partition(b"=")[2].strip()
    needles = [trace for secret in (*known.values(), password, PASSWORD.encode()) for trace in traces(secret)]
    haystacks = {str(path): path.read_bytes() for path in control_folder.rglob("*") if path.is_file()}
    assert any("hpcops-slurm" in path for path in haystacks)
    haystacks["the output"] = output.encode()
    for host in cluster.hosts:
        script = f"{FILES_OPEN_TO_ALL} -exec cat {{}} + 2>/dev/null; journalctl --output cat"
        argv = ["docker", "exec", cluster.lab.container(host), "sh", "-c", script]
        haystacks[host] = subprocess.run(argv, capture_output=True).stdout
        assert b"Managed by hpcops.slurm" in haystacks[host]
    assert [where for where, text in haystacks.items() if any(needle in text for needle in needles)] == []


def verbose_run(cluster, folder, **variables):
    """Also keep what Ansible has in its temporary folder at the end, which it would remove."""
    keep = folder / "keep.yml"
    copy = f"cp -r {folder}/local {folder}/kept"
    plays = [
        {"import_playbook": "hpcops.slurm.site"},
        {"hosts": "localhost", "gather_facts": False, "tasks": [{"command": copy}]},
    ]
    keep.write_text(json.dumps(plays))
    run = cluster.site("-vvv", "--diff", playbook=keep, env={"ANSIBLE_LOCAL_TEMP": str(folder / "local")}, **variables)
    assert_nothing_leaked(cluster, run.output, folder / "kept")
    return run


def test_first_run_brings_all_up_and_shows_no_secret(cluster, tmp_path):
    assert "2 of 2 nodes are in service" in verbose_run(cluster, tmp_path)
    assert set(secrets_of(cluster)) == {"munge_key", "jwt_key", "database_password"}
    holders = {
        name: [host for host in cluster.hosts if cluster.host(host).file(path).exists] for name, path in SECRETS.items()
    }
    assert (holders["jwt_key"], holders["database_password"]) == (["ctl", "ctl2"], ["ctl2"])


def test_second_run_changes_nothing_whatever_the_order_of_the_controllers(cluster):
    cluster.inventory.write_text(cluster.inventory.read_text().replace("{ctl: {}, ctl2: {}}", "{ctl2: {}, ctl: {}}"))
    run = cluster.site()
    assert not run.changed
    assert "ctl2: slurmctld stands by" in run


def test_mariadb_and_slurmrestd_listen_on_loopback_alone(cluster):
    assert cluster.sh("ctl2", "ss -Hltn 'sport = 3306'").split()[3::5] == ["127.0.0.1:3306"]
    assert cluster.sh("login", "ss -Hltn 'sport = 6820'").split()[3::5] == ["127.0.0.1:6820"]
    assert cluster.sh("login", "ps -o uid= -C slurmrestd").strip() not in ("0", cluster.sh("login", "id -u slurm"))
    assert cluster.sh("ctl2", "mariadb -Ne 'SELECT @@innodb_lock_wait_timeout'") == "900"


def test_job_over_rest_needs_a_token_and_is_recorded(cluster):
    assert submit_over_rest(cluster, "")[0] == 401
    status, body = submit_over_rest(cluster, token_of_alice(cluster))
    assert status == 200, body
    await_record(cluster, json.loads(body)["job_id"], "COMPLETED")


def test_limit_of_a_qos_is_enforced(cluster):
    job = cluster.as_alice("sbatch --parsable --output=/dev/null --qos=short --time=2:00:00 --wrap true")
    assert "QOSMaxWallDurationPerJobLimit" in job.stderr
    assert cluster.as_alice("srun --qos=short --time=5 true").rc == 0


def test_supplied_password_replaces_the_generated_one(cluster, tmp_path):
    cluster.variables["slurmdbd_config"] = {"StoragePass": PASSWORD, "PurgeStepAfter": "6months"}
    assert verbose_run(cluster, tmp_path).changed == {"ctl2", "localhost"}
    assert "6 months" in cluster.sh("login", "sacctmgr show config | grep PurgeStepAfter")


def test_setting_reaches_the_nodes_through_the_controllers_alone(cluster):
    cluster.variables["slurm_config"] = cluster.group_variable("slurm_config") | {"KillWait": 41}
    run = cluster.site("--limit", "slurm_controller")
    assert run.changed <= {"ctl", "ctl2"}
    for host in ("n01", "n02", *([] if is_old(cluster) else ["login"])):
        wait_for(lambda host=host: "KillWait=41" in cluster.sh(host, "cat /run/slurm/conf/slurm.conf"))


def test_change_that_needs_a_restart_of_the_nodes_is_refused_under_a_limit(cluster):
    nodes = [{"name": "n01", "RealMemory": 1000}]
    assert "--limit leaves out" in cluster.refused("--limit", "slurm_controller", slurm_nodes=nodes)


@pytest.fixture(scope="module")
def survivor(cluster):
    job = cluster.submit("--time=1:00:00")
    wait_for(lambda: cluster.queue()[job][0] == "RUNNING")
    # slurmctld saves its queue within five seconds.
    cluster.sh("ctl", "sleep 5.5")
    return job, cluster.queue()[job]


def test_job_survives_the_primary_and_the_backup_takes_a_change(cluster, survivor):
    job, before = survivor
    cluster.keep_name("ctl")
    cluster.power_off("ctl")
    wait_for(lambda: "Running as primary" in cluster.sh("ctl2", "cat /var/log/slurm/slurmctld.log"))
    cluster.variables["slurm_partitions"] = [{"name": "batch", "Default": True}, {"name": "extra"}]
    assert "Unreachable, and left for the next run: ctl" in cluster.site()
    assert cluster.queue("ctl2")[job] == before
    cluster.submit("--partition=extra --hold")


def test_primary_that_missed_the_change_does_not_start(cluster):
    cluster.power_on("ctl")
    assert not cluster.host("ctl").service("slurmctld").is_running
    assert "has missed a change" in cluster.sh("ctl", "journalctl --unit slurmctld --output cat")


def test_reinstalled_primary_is_rebuilt_and_takes_charge(cluster, survivor):
    before = cluster.queue("ctl2")
    cluster.reinstall("ctl", installed=True)
    cluster.site()
    assert "Running as primary" in cluster.sh("ctl", "cat /var/log/slurm/slurmctld.log")
    assert cluster.queue() == before
    assert len(before) == 2
    assert len({cluster.sh(host, "cat /var/lib/hpcops-slurm/cluster.json") for host in ("ctl", "ctl2")}) == 1
    assert not cluster.site().changed
