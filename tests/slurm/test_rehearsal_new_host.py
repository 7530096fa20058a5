"""Rehearsals on a host where Slurm has never run, and the module as Ansible calls it."""

import json
import os
import subprocess

import pytest

from lab.hosts import Lab
from lab.shell import CHECKOUT, tool
from tests.slurm.rehearsal_cluster import (
    CONFIG,
    NO_HARM,
    SLURM_CONF,
    cgroup_conf,
    changed,
    harm,
    rehearse,
    wait_until,
)

# Hesiod is the one directory service that glibc has built in. Like LDAP, it needs the network.
DIRECTORY = """
import socket, struct
server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
server.bind(("127.0.0.1", 53))
row = b"remote:x:7000:7000::/:/bin/false"
while True:
    query, client = server.recvfrom(512)
    question = query[12 : query.index(0, 12) + 5]
    known = question.startswith((b"\\6remote\\6passwd", b"\\0047000\\3uid"))
    record = struct.pack("!HHHIHB", 0xC00C, 16, 1, 0, len(row) + 1, len(row)) + row if known else b""
    server.sendto(query[:2] + struct.pack("!5H", 0x8580, 1, known, 0, 0) + question + record, client)
"""


@pytest.fixture(scope="module")
def host(slurm_host):
    slurm_host.run("rm -rf /etc/munge/munge.key /var/log/slurm /var/lib/slurm /etc/slurm")
    return slurm_host


@pytest.mark.parametrize("user", ["slurm", "root", "made-later"])
def test_a_first_config_starts_with_no_key_state_or_folders(host, user):
    verdict = rehearse(host, changed("SlurmUser=slurm", f"SlurmUser={user}"))
    assert verdict == {"fatal": None, "unable": None, "jobs": 0, "ended": []}
    host.run("test ! -e /etc/slurm -a ! -e /var/lib/slurm -a ! -e /etc/munge/munge.key")


def test_a_first_config_with_accounting_does_not_wait_for_the_database(host):
    assert harm(rehearse(host, SLURM_CONF + "AccountingStorageType=accounting_storage/slurmdbd\n")) == NO_HARM


def test_a_host_that_is_not_the_controller_is_fatal(host):
    assert "not a valid controller" in rehearse(host, changed("SlurmctldHost=ctl", "SlurmctldHost=other"))["fatal"]


def test_a_new_node_starts(host):
    assert harm(rehearse(host, files={"/etc/slurm/cgroup.conf": cgroup_conf(host)}, node="n2")) == NO_HARM


def test_the_config_may_be_in_a_new_top_folder(host):
    assert harm(rehearse(host, config="/site/slurm/slurm.conf")) == NO_HARM


def test_a_config_in_a_temporary_folder_keeps_its_neighbours(host):
    host.write("/tmp/site/nodes.conf", "NodeName=n4\n")
    assert harm(rehearse(host, SLURM_CONF + "Include nodes.conf\n", config="/tmp/site/slurm.conf")) == NO_HARM


def test_the_slurm_user_may_come_from_a_directory(host):
    host.write("/tmp/directory.py", DIRECTORY)
    host.write("/etc/hesiod.conf", "rhs=.lab\n")
    host.write("/etc/site/slurm.conf", SLURM_CONF)
    host.run("""
        echo nameserver 127.0.0.1 >/etc/resolv.conf; sed -i 's/^passwd:.*/& hesiod/' /etc/nsswitch.conf
        setsid python3 /tmp/directory.py >/dev/null 2>&1 &
    """)
    wait_until(host, "getent passwd remote")
    text = changed("SlurmUser=slurm", "SlurmUser=remote") + "PartitionName=p Nodes=n1 AllowGroups=remote\n"
    assert harm(rehearse(host, text, config="/etc/site/slurm.conf")) == NO_HARM


def test_the_module_reports_and_does_not_fail(host, tmp_path):
    def task(files, **more):
        return {"hpcops.slurm.rehearse": {"daemon": "slurmctld", "files": files}, **more}

    tasks = [
        task({CONFIG: SLURM_CONF, "/etc/slurm/gres.conf": None}, register="good"),
        task({CONFIG: SLURM_CONF + "Oops=1\n"}, register="bad"),
        task({"slurm.conf": ""}, register="wrong", ignore_errors=True),
        {"assert": {"that": ["good.jobs == 0", "good.fatal is none", "good.ended == []", "good is not changed"]}},
        {"assert": {"that": ["'Oops' in bad.fatal", "'relative path' in wrong.msg"]}},
    ]
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "ctl", "gather_facts": False, "tasks": tasks}]))
    lab = Lab(host.container.removeprefix("hpcops-").removesuffix("-ctl"))
    done = subprocess.run(
        [tool("ansible-playbook"), "--check", "--inventory", lab.connections, tmp_path / "play.yml"],
        env={**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / "collections"), "ANSIBLE_SSH_ARGS": "-C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
