import dataclasses
import gzip
import io
import json
import random
import struct
import tarfile

import pytest

from plugins.module_utils._backup import job_ids, parts
from plugins.module_utils._backup.traces import launches
from plugins.plugin_utils._backup import archive
from plugins.plugin_utils._backup.options import read_backup, read_restore
from plugins.plugin_utils._backup.workplace import workplace
from plugins.plugin_utils._refusal import BadInput, Refusal
from plugins.plugin_utils._restore.jobs import since_backup

HEADER = b"\0\0\0\x11PROTOCOL_VERSION\0" + struct.pack("!HqI", 42 << 8, 1_800_000_000, 50)
QUEUE = {"running": [1, 2], "waiting": [3, 4, 5], "arrays": [5]}
CONTENTS = archive.Contents("lab", 1_800_000_000.5, "24.11.5-4", 50, 1000, 67043328, QUEUE, {})


def tar_of(members):
    sink = io.BytesIO()
    with tarfile.open(fileobj=sink, mode="w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return sink.getvalue()


def written(folder, state=None):
    bundles = {parts.STATE: state or {"job_state": HEADER}, parts.CONTROLLER_FILES: {"etc/slurm/slurm.conf": b"x"}}
    for name, members in bundles.items():
        (folder / name).write_bytes(gzip.compress(tar_of(members)))
    contents = dataclasses.replace(CONTENTS, parts={name: parts.measure_file(folder / name) for name in bundles})
    archive.write(folder / contents.file_name, contents, folder)
    return folder / contents.file_name, contents


def members_of(path):
    with tarfile.open(path) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def test_archive_is_private_and_reads_back(tmp_path):
    path, contents = written(tmp_path)
    assert list(tmp_path.iterdir()) == archive.archives_in(tmp_path, "lab") == [tmp_path / "lab-20270115T080000Z.tar"]
    assert archive.archives_in(tmp_path, "la") == []
    assert path.stat().st_mode & 0o777 == 0o600
    assert archive.verify(path) == contents


def test_damage_is_refused_unless_it_is_in_the_padding(tmp_path):
    path, contents = written(tmp_path)
    whole, members, chance, refused = path.read_bytes(), members_of(path), random.Random(1), 0
    for _ in range(300):
        place = chance.randrange(len(whole.rstrip(b"\0")))
        path.write_bytes(whole[:place] + chance.choice([b"", bytes([whole[place] ^ 1]) + whole[place + 1 :]]))
        try:
            assert archive.verify(path) == contents
            assert members_of(path) == members
        except Refusal:
            refused += 1
    assert refused > 150


@pytest.mark.parametrize(
    "member", [{"../etc/cron.d/x": b"x"}, {"/etc/passwd": b"x"}, {"hash.1": "/etc"}, {"a/./b": b""}]
)
def test_path_that_could_leave_its_folder_is_refused(tmp_path, member):
    with pytest.raises(Refusal, match="not a plain file"):
        written(tmp_path, {"job_state": HEADER} | member)
    assert archive.archives_in(tmp_path, "lab") == []


def test_state_without_a_queue_is_refused(tmp_path):
    with pytest.raises(Refusal, match="job_state"):
        written(tmp_path, {"node_state": b"x"})


def test_later_format_and_stray_members_are_refused(tmp_path):
    path, _ = written(tmp_path)
    members = members_of(path)
    path.write_bytes(tar_of(members | {"manifest.json": json.dumps({"format": 2}).encode()}))
    with pytest.raises(Refusal, match="format 2, not 1"):
        archive.verify(path)
    path.write_bytes(tar_of(members | {"../x": b""}))
    with pytest.raises(Refusal, match="not what manifest"):
        archive.verify(path)


def test_workplace_of_a_killed_run_is_removed(tmp_path):
    dead = workplace(tmp_path, 2**22 + 1)
    assert workplace(tmp_path, 1).stat().st_mode & 0o777 == 0o700
    assert not dead.exists()


def test_next_job_id_only_grows():
    assert [job_ids.next_id(job_ids.advanced(HEADER, number)) for number in (7, 99)] == [50, 99]
    assert job_ids.advanced(HEADER, 99)[:-4] == HEADER[:-4]


def test_launches_are_read_from_slurmds_log():
    lines = [
        b"[2020-01-01T00:00:00.000] Launching batch job 1 for UID 1000\n",
        b"[2027-03-01T00:00:00.000] Launching batch job 2 for UID 1000\n",
        b"[2027-03-01T00:00:00] Launching batch JobId=3 for UID 1000\n",
        b"[2027-03-01T00:00:00.000] launch task 4+1.0 (StepId=5.0) request from UID:0 GID:0 HOST:h PORT:1\n",
        b"[2027-03-01T00:00:00.000] [6.batch] error: Launching batch job 7\n",
    ]
    assert launches(lines, CONTENTS.created) == {2, 3, 5}


def test_jobs_since_the_backup():
    quiet = {"n1": {"present": [1, 2], "running": [1], "launched": []}}
    assert since_backup(CONTENTS, quiet, {}, False) == ({}, [], 1050)
    assert since_backup(CONTENTS, quiet, {}, True).to_hold == [3, 4, 5]
    busy = {"n1": {"present": [1, 70], "running": [1, 70], "launched": [3, 70]}}
    assert since_backup(CONTENTS, busy, {}, False) == ({70: {"n1"}}, [2, 3, 5], 1071)
    blind = dataclasses.replace(CONTENTS, queue=None, max_job_id=500)
    assert since_backup(blind, busy, {}, False) == ({70: {"n1"}}, [3], 500)


def test_job_that_only_slurmctld_knows_to_have_started():
    quiet = {"n1": {"present": [1, 2], "running": [1], "launched": []}}
    assert since_backup(CONTENTS, quiet, {1: "n1", 4: "n[1-2]"}, False) == ({4: {"n1", "n2"}}, [4], 1050)


def test_options():
    assert read_backup({"Keep": "3", "folder": "/b"}).keep == 3
    assert read_restore("a.tar").archive == "a.tar"
    assert read_restore({"only": "State", "hold_all": "yes"}) == read_restore({"only": "state", "hold_all": True})
    for reader, value in [
        (read_backup, {"folder": "here"}),
        (read_backup, {"kepe": 1}),
        (read_restore, {"only": "all"}),
    ]:
        with pytest.raises(BadInput, match="slurm_"):
            reader(value)
