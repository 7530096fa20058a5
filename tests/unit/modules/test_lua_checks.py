import json
import os
import subprocess
import sys

from lab.shell import CHECKOUT, tool

PLAY = """
- hosts: localhost
  gather_facts: false
  tasks:
    - hpcops.slurm.job_submit_check: {path: job_submit.lua, slurm_version: "24.11"}
      register: bad
      ignore_errors: true
    - hpcops.slurm.job_submit_check: {path: job_submit.lua, extra_fields: {job_desc: [username]}}
      register: patched
    - {hpcops.slurm.job_submit_check: {path: absent.lua}, register: absent, ignore_errors: true}
    - {hpcops.slurm.spank_lua_check: {path: lua.d}, register: spank, ignore_errors: true}
    - {hpcops.slurm.plugstack_check: {path: plugstack.conf}, register: stack, ignore_errors: true}
    - copy: {dest: results.json, content: "{{ [bad, patched, absent, spank, stack] | to_json }}"}
      check_mode: false
"""
FILES = {
    "play.yml": PLAY,
    "job_submit.lua": "function slurm_job_submit(j) return require('rules')(j) end slurm_job_modify = slurm_job_submit",
    "rules.lua": "return function(job)\n  return job.username and 0 or 0\nend",
    "lua.d/a.lua": "function slurm_spank_init() end",
    "lua.d/b.lua": "function slurm_spank_init() return false end",
    "plugstack.conf": "optional /nowhere/a.so\nrequire b.so\n",
}


def test_the_modules_work_alone_in_check_mode(tmp_path):
    (tmp_path / "lua.d").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    command = [tool("ansible-playbook"), "--check", "play.yml", "-e", f"ansible_python_interpreter={sys.executable}"]
    environment = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(CHECKOUT / "collections")}
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    bad, patched, absent, spank, stack = json.loads((tmp_path / "results.json").read_text())

    def errors(result):
        return [
            (os.path.basename(f["file"]), f["line"], f["rule"]) for f in result["findings"] if f["severity"] == "error"
        ]

    assert errors(bad) == [("rules.lua", 2, "unknown-field")]
    assert f"{tmp_path}/rules.lua:2: job.username is always nil" in bad["msg"]
    assert (patched["failed"], patched["changed"], errors(patched)) == (False, False, [])
    assert absent["msg"] == f"Cannot read {tmp_path}/absent.lua: No such file or directory"
    assert errors(spank) == [("b.lua", 1, "return-value")]
    assert errors(stack) == [("plugstack.conf", 2, "syntax")]
    assert [finding["severity"] for finding in stack["findings"]] == ["warning", "error"]
