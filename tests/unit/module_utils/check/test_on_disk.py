import os

import pytest

from plugins.module_utils._check.on_disk import MAX_BYTES, check_path

BASE = "ClusterName=c\nSlurmctldHost=ctl\nNodeName=n1\n"


def check(folder, name, files, version="24.11"):
    for file, text in files.items():
        (folder / file).write_bytes(text.encode("latin-1"))
    findings, _ = check_path(str(folder / name), version)
    return [(os.path.basename(finding.file), finding.severity, finding.rule) for finding in findings]


@pytest.mark.parametrize("name", ["slurm.conf", "cgroup.conf", ""])
def test_includes_and_files_beside_are_followed(tmp_path, name):
    files = {"slurm.conf": BASE + "Include nodes.conf", "nodes.conf": "NodeName=n1", "cgroup.conf": "Zork=1"}
    assert check(tmp_path, name, files) == [
        ("cgroup.conf", "error", "unknown-key"),
        ("nodes.conf", "error", "duplicate-node"),
    ]


def test_a_candidate_stands_in_for_the_file_of_its_kind(tmp_path):
    assert check(tmp_path, "slurm.conf.new", {"slurm.conf": "broken", "slurm.conf.new": BASE}) == []


def test_crlf_and_a_latin_1_comment_are_fine(tmp_path):
    assert check(tmp_path, "slurm.conf", {"slurm.conf": ("# café\n" + BASE).replace("\n", "\r\n")}) == []


@pytest.mark.parametrize("target", ["absent", "pipe", "huge"])
def test_an_include_that_cannot_be_read_is_an_error(tmp_path, target):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", MAX_BYTES + 1)
    files = {"slurm.conf": f"{BASE}Include {target}"}
    assert check(tmp_path, "slurm.conf", files) == [("slurm.conf", "error", "missing-include")]


def test_files_that_settings_need(tmp_path):
    files = {"slurm.conf": BASE + "TopologyPlugin=topology/tree\nJobSubmitPlugins=lua"}
    missing = [("slurm.conf", "error", "missing-topology"), ("slurm.conf", "warning", "missing-script")]
    assert check(tmp_path, "slurm.conf", files) == missing
    assert check(tmp_path, "slurm.conf", {"topology.yaml": "", "job_submit.lua": ""}, "25.05") == []


def test_a_name_that_tells_no_kind_is_refused(tmp_path):
    with pytest.raises(ValueError, match="does not tell its kind"):
        check(tmp_path, "nodes.conf", {"nodes.conf": ""})
