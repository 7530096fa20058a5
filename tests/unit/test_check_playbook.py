"""The check playbook, through Ansible itself. It contacts no host."""

import subprocess

import pytest

from lab import playbooks
from lab.shell import CHECKOUT, tool

HOSTS = "[slurm_controller]\nctl\n[slurm_compute]\nn[1:3]\n"


def check(inventory):
    argv = [tool("ansible-playbook"), "-i", str(inventory), "hpcops.slurm.check"]
    return subprocess.run(argv, env=playbooks.environment(), stdin=subprocess.DEVNULL, capture_output=True, text=True)


def check_variables(folder, text):
    (folder / "hosts").write_text(HOSTS)
    (folder / "group_vars").mkdir()
    (folder / "group_vars" / "all.yml").write_text(text)
    return check(folder / "hosts")


@pytest.mark.parametrize("example", sorted(CHECKOUT.glob("examples/*/hosts.yml")), ids=lambda path: path.parent.name)
def test_examples_are_valid(example):
    done = check(example)
    assert done.returncode == 0, done.stdout


def test_mistyped_inventory_fails(tmp_path):
    done = check(tmp_path / "nothing")
    assert done.returncode != 0
    assert "slurm_controller holds no host" in done.stdout


def test_templates_and_omit_are_worked_out_for_each_host(tmp_path):
    done = check_variables(
        tmp_path,
        """
slurm_address: "{{ fabric | default(omit) }}"
slurm_node: {Weight: "{{ 'heavy' if inventory_hostname == 'n2' else 1 }}", CPUs: "{{ size | default(omit) }}"}
""",
    )
    assert "\nslurm_node.Weight of n2: " in done.stdout
    assert "CPUs" not in done.stdout
    assert "slurm_address" not in done.stdout


def test_undefined_variable_and_bare_time_are_named(tmp_path):
    done = check_variables(
        tmp_path, 'slurm_config: {MailDomain: "{{ nope }}"}\nslurm_partitions:\n- name: p\n  MaxTime: 12:00:00\n'
    )
    assert "slurm_config cannot be worked out" in done.stdout
    assert 'Put it in quotes: "12:00:00"' in done.stdout
