import json
import os
import subprocess
import sys

from lab.shell import CHECKOUT, tool


def run_module(folder, **arguments):
    task = json.dumps({name: str(value) for name, value in arguments.items()})
    command = [tool("ansible"), "localhost", "--check", "-m", "hpcops.slurm.config_check", "-a", task]
    environment = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / "collections")}
    command += ["-e", f"ansible_python_interpreter={sys.executable}"]
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    return done.returncode, json.loads(done.stdout.partition("=>")[2])


def test_warnings_pass_and_errors_fail(tmp_path):
    path = tmp_path / "cgroup.conf"
    path.write_text("AllowedDevicesFile=/x\nConstrainKmemSpace=no\n")

    status, result = run_module(tmp_path, path=path, slurm_version="22.05.8")
    assert (status, result["changed"], result["slurm_version"]) == (0, False, "22.05")
    assert result["findings"] == [
        {
            "severity": "warning",
            "rule": "obsolete-key",
            "file": str(path),
            "line": 1,
            "message": "AllowedDevicesFile is obsolete; remove it",
        }
    ]

    status, result = run_module(tmp_path, path=path, slurm_version="24.11")
    assert status != 0
    assert f"{path}:2: ConstrainKmemSpace was removed in Slurm 23.11" in result["msg"]
    assert [finding["severity"] for finding in result["findings"]] == ["warning", "error"]


def test_a_missing_file_is_named(tmp_path):
    status, result = run_module(tmp_path, path=tmp_path / "slurm.conf")
    assert status != 0
    assert result["msg"] == f"Cannot read {tmp_path}/slurm.conf: No such file or directory"
