"""A playbook that lists the roles, from a new cluster on."""

import base64
import json

import yaml

from tests.cluster.install.site import ROLES

KEY = base64.b64encode(b"a key that no output may show, " * 4).decode()
AFTERWARDS = {"hosts": "all", "gather_facts": False, "tasks": [{"debug": {"msg": "The playbook went on"}}]}


def play(*roles, hosts="all"):
    return {"hosts": hosts, "gather_facts": False, "roles": [f"hpcops.slurm.{role}" for role in roles]}


def playbook(folder, *plays):
    (folder / "own.yml").write_text(json.dumps(plays))
    return folder / "own.yml"


def test_roles_that_are_missing_are_named(cluster, tmp_path):
    cluster.up(installed=True)
    run = cluster.refused(playbook=playbook(tmp_path, play("config", "controller", "spank"), AFTERWARDS))
    assert "hpcops.slurm.compute, on n01: " in run and "hpcops.slurm.munge, on ctl,n01: " in run
    assert "hpcops.slurm.controller, on" not in run and "The playbook went on" not in run


def test_roles_deploy_and_a_later_play_mends_its_own_hosts(cluster, tmp_path):
    cluster.variables["slurm_munge_key_base64"] = KEY
    damage = {"hosts": "n01", "become": True, "gather_facts": False, "tasks": [{"command": "systemctl stop slurmd"}]}
    plays = [*yaml.safe_load(ROLES.read_text()), damage, play("compute", hosts="slurm_compute")]
    run = cluster.site("-vvv", playbook=playbook(tmp_path, *plays))
    assert "This play leaves out ctl" in run and "n01: start slurmd" in run
    assert KEY[:20] not in run
    assert cluster.runs_a_job()


def test_one_role_makes_its_own_change_and_a_failure_is_rolled_back(cluster, tmp_path):
    cluster.sh("n01", "mount --bind /etc/slurm /etc/slurm; mount -o remount,bind,ro /etc/slurm")
    run = cluster.attempt(playbook=playbook(tmp_path, play("config"), AFTERWARDS), slurm_config={"MinJobAge": 600})
    assert run.rc != 0 and "failed and was rolled back" in run and "The playbook went on" not in run
    assert "MinJobAge" not in cluster.sh("ctl", "cat /etc/slurm/slurm.conf")
    assert cluster.runs_a_job()
