import os
import socket
import tempfile
from pathlib import Path

import pytest

from plugins.module_utils._rehearsal import network, state, view
from plugins.module_utils._rehearsal.node import is_stopped_by_fence
from plugins.module_utils._rehearsal.process import complaints


def query(name, kind):
    labels = b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    return b"id\1\0\0\1" + bytes(6) + labels + bytes([0, 0, kind, 0, 1])


def test_only_the_hosts_own_name_has_a_route():
    assert network.answer(query("CTL.example", 1), "ctl").endswith(socket.inet_aton(network.OWN_ADDRESS))
    assert network.answer(query("ctl2", 1), "ctl").endswith(socket.inet_aton(network.UNROUTED_ADDRESS))
    assert network.answer(query("ctl", 28), "ctl")[6:] == query("ctl", 28)[6:]


def test_mount_points_are_unescaped_and_keep_their_flags():
    assert view.mounts("1 0 8:1 / /my\\040disk rw,nosuid,noexec,relatime - ext4 /dev/a rw\n") == [("/my disk", 10)]


def test_a_copy_takes_the_old_file_during_a_save_and_no_scripts(tmp_path):
    for name in ("job_state.old", "node_state", "node_state.old", "trigger_state", "core", "hash.1/job.11/script"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    files = {"job_state": b"job_state.old", "node_state": b"node_state"}
    assert state.read_state(str(tmp_path)) == (files, ["hash.1/job.11"])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_save_is_seen_on_a_file_server_that_shuts_root_out(monkeypatch):
    real_stat = os.stat

    def squashed_stat(path, **options):
        if os.geteuid() == 0 and str(path).endswith("job_state"):
            raise PermissionError(path)
        return real_stat(path, **options)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job_state").touch()
        os.chown(folder, 64030, -1)
        monkeypatch.setattr(os, "stat", squashed_stat)
        assert state.wait_for_save(folder, previous=None)


def test_complaints_leave_out_what_every_start_logs():
    log = """\
slurmctld: error: Could not open node state file /x/node_state: No such file or directory
slurmctld: Recovered state of 3 nodes
slurmctld: error: lookup failure for node "z"
slurmctld: fatal: Invalid node names
in partition p
"""
    assert complaints(log) == ['error: lookup failure for node "z"', "fatal: Invalid node names", "in partition p"]


@pytest.mark.parametrize(
    ("words", "by_fence"),
    [
        ("fatal: systemd scope for slurmstepd could not be set.", True),
        ("error: Couldn't load specified plugin name for cgroup/v2: Plugin init() callback failed", True),
        ("error: cannot find cgroup plugin for cgroup/v2", False),
        ("error: OOMKillStep must be used with task/cgroup\nfatal: Unable to process configuration file", False),
        ("fatal: error opening/reading /etc/slurm/gres.conf", False),
    ],
)
def test_the_fence_is_blamed_only_for_cgroups_that_it_withholds(words, by_fence):
    assert is_stopped_by_fence(words) == by_fence
