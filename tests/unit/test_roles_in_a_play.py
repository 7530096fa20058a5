"""What the roles refuse in a user's play, through Ansible itself. No host is contacted."""

import json
import subprocess

import pytest

from lab import playbooks
from lab.shell import tool

# In place of SSH, a program that says that the host is down.
HOSTS = "[slurm_controller]\nctl\n[slurm_compute]\nn1\n[web]\nwww\n[all:vars]\nansible_ssh_executable={}\n"
MUNGE, CONFIG = "hpcops.slurm.munge", "hpcops.slurm.config"


def attempt(folder, **play):
    (folder / "ssh").write_text("#!/bin/sh\necho 'No route to host' >&2\nexit 255\n")
    (folder / "ssh").chmod(0o755)
    (folder / "hosts").write_text(HOSTS.format(folder / "ssh"))
    usual = {"hosts": "all", "gather_facts": False, "roles": [MUNGE, CONFIG], "post_tasks": [{"debug": {"msg": "On"}}]}
    (folder / "own.yml").write_text(json.dumps([usual | play]))
    argv = [tool("ansible-playbook"), "-i", str(folder / "hosts"), str(folder / "own.yml")]
    done = subprocess.run(argv, env=playbooks.environment(), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode != 0 and '"On"' not in done.stdout, done.stdout
    return done.stdout


@pytest.mark.parametrize(
    ("play", "words"),
    [
        ({"serial": 1}, "remove `serial`"),
        ({"strategy": "free", "ignore_errors": True}, "strategy is free"),
        ({"hosts": "web"}, "No host of this play is in any of the groups"),
        ({"roles": [{"role": MUNGE, "when": "inventory_hostname == 'n1'"}, CONFIG]}, "A condition keeps ctl,www out"),
        ({"roles": [MUNGE, {"role": CONFIG, "slurm_config": {}}]}, f"slurm_config is set on the role {CONFIG}"),
        ({"roles": [MUNGE, {"role": CONFIG, "vars": {"slurm_gpus": False}}]}, "slurm_gpus is set on the role"),
        ({"vars": {"slurm_configless": "perhaps"}}, "slurm_configless is 'perhaps'"),
    ],
    ids=["serial", "free", "no member", "condition", "parameter", "role variable", "play variable"],
)
def test_play_is_refused_before_the_survey(tmp_path, play, words):
    output = attempt(tmp_path, **play)
    assert "Nothing was changed" in output and words in output
    assert "No route to host" not in output


def test_hosts_that_are_down_do_not_keep_the_run_from_its_report(tmp_path):
    tasks = [{"include_role": {"name": CONFIG}}]
    output = attempt(tmp_path, any_errors_fatal=True, roles=[], tasks=tasks, vars={"slurm_extra_packages": "one-text"})
    assert "The controller ctl is needed for any run" in output
    assert "[www]: UNREACHABLE" not in output


def test_metrics_alone_goes_to_the_hosts_of_any_play(tmp_path):
    output = attempt(tmp_path, hosts="web", strategy="free", roles=["hpcops.slurm.metrics"])
    assert "Have collectd report" in output and "[www]: UNREACHABLE" in output
