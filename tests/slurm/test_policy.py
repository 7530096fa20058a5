"""Policy tests, from the variable to the verdict, on the real plugins."""

import json

import pytest
import yaml

from lab.shell import CHECKOUT
from plugins.plugin_utils._policy_tests import PLAIN_TESTS, failure
from tests.slurm.rehearsal_cluster import CONFIG, GRES_CONF, SLURM_CONF, STATE, changed, start_cluster
from tests.unit.plugin_utils.world import settings_of

EXAMPLES = CHECKOUT / "examples" / "job_submit"
# The controller's address is one that the fence lacks.
CONF = changed("SlurmctldHost=ctl", "SlurmctldHost=ctl(198.51.100.1)") + "PartitionName=short Nodes=ALL\n"
CALL = """
import json
from plugins.module_utils._rehearsal import policy
from plugins.module_utils._rehearsal.stage import Request
policy._COMMAND_SECONDS = {patience}
report = policy.rehearse(Request({config!r}, {files!r}, 60), [policy.Trial(**trial) for trial in {trials!r}])
print(json.dumps(report._asdict()))
"""
SCRIPT = """\
function slurm_job_submit(job, partitions, uid)
    if job.name == "raise" then error("broken") end
    if job.name == "field" then job["part" .. "ion"] = "long" end
    if job.name == "exit" then os.exit(3) end
    while job.name == "loop" do end
    if job.name == "no" then slurm.log_user("Not today, %s.", job.user_name) return slurm.ERROR end
    if job.script and job.script:find("mpirun") then job.partition = "long" end
    job.comment = string.format("%s in %s", job.user_name, io.popen("id -Gn " .. job.user_name):read())
    return slurm.SUCCESS
end
function slurm_job_modify(job, record, partitions, uid)
    if job.name == "raise" then error("broken too") end
    if job.name == "no" and uid ~= 0 then slurm.log_user("No new names.") return slurm.ERROR end
    return slurm.SUCCESS
end
"""
CLI_FILTER = """#!/usr/bin/lua
package.path = ""
local words = require("site/words")
function slurm_cli_setup_defaults(options, early) options["time"] = "7" return slurm.SUCCESS end
function slurm_cli_post_submit(offset, job, step) return slurm.SUCCESS end
function slurm_cli_pre_submit(options, offset)
    if options["job-name"] == "raise" then error("broken") end
    if options["job-name"] == "no" then slurm.log_error(words.no) return slurm.ERROR end
    return slurm.SUCCESS
end
"""


@pytest.fixture(scope="module")
def host(slurm_host):
    start_cluster(slurm_host)
    slurm_host.run("groupadd physics; usermod -aG physics alice")
    return slurm_host


def failures(host, folder, variable, conf=CONF, patience=20):
    """What each test that was run says, or None if it passes."""
    policy = settings_of(folder=folder, slurm_job_submit=variable).policy
    conf += "JobSubmitPlugins=lua\n" * bool(policy.job_submit) + "CliFilterPlugins=lua\n" * bool(policy.cli_filter)
    files = {CONFIG: conf, "/etc/slurm/gres.conf": GRES_CONF}
    files |= {path: text for path, text in policy.texts().items() if path.startswith("/etc/")}
    tests = policy.tests or PLAIN_TESTS
    trials = [test.trial._asdict() for test in tests]
    report = json.loads(host.python(CALL.format(config=CONFIG, files=files, trials=trials, patience=patience)))
    assert (report["fatal"], report["unable"]) == (None, None)
    found = (failure(*pair) for pair in zip(tests, report["results"], strict=False))
    return [text and policy.in_own_words(text) for text in found]


def of_script(host, folder, text, tests=(), **options):
    (folder / "own.lua").write_text(text)
    return failures(host, folder, {"script": "own.lua", "tests": list(tests)}, **options)


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.yml")))
def test_example_passes_its_tests(host, name):
    variable = yaml.safe_load((EXAMPLES / name).read_text())["slurm_job_submit"]
    assert failures(host, EXAMPLES, variable) == [None] * len(variable["tests"])


def test_true_expectations_pass_and_leave_the_live_cluster_alone(host, tmp_path):
    live = f"squeue -h -t all -o '%i %T'; ls {STATE}/hash.*; ls /etc/slurm; getent passwd policy-test || true"
    before = host.run(live).stdout
    tests = [
        {"sbatch": "", "user": "alice", "expect": "accept", "job": {"Comment": "alice in alice physics"}},
        {"sbatch": "-p physics", "user": "alice", "expect": "accept", "job": {"UserId": "alice", "GroupId": "alice"}},
        {"sbatch": "-p physics", "expect": "reject", "message": "not permitted"},
        {"sbatch": "-J no", "user": "alice", "expect": "reject", "message": "not today, alice"},
        {"srun": "-J no", "expect": "reject", "message": "Not today, policy-test."},
        {"salloc": "-N2", "expect": "accept", "job": {"NumNodes": 2, "Account": None, "Requeue": True}},
        {"sbatch": "", "script": "#!/bin/sh\n#SBATCH -t 90\nmpirun x", "expect": "accept", "job": {"TimeLimit": "90"}},
        {"sbatch": "--wrap 'mpirun x'", "expect": "accept", "job": {"Partition": "long"}},
        {"sbatch": "-J 'a b; $c'", "modify": "Name=no", "expect": "reject", "job": {"JobName": "a b; $c"}},
        {"sbatch": "--array=1-3", "modify": "Name=no", "expect": "reject"},
        {"sbatch": "", "modify": "Name=no", "modify_user": "root", "expect": "accept", "job": {"JobName": "no"}},
        {"sbatch": "--wrap 'touch /shared/ran'", "user": "root", "expect": "accept", "job": {"JobState": "PENDING"}},
    ]
    conf = CONF + "PartitionName=physics Nodes=ALL AllowGroups=physics\nEnforcePartLimits=ALL\n"
    conf += "SlurmctldParameters=rl_enable,rl_bucket_size=1\n"
    assert of_script(host, tmp_path, SCRIPT, tests, conf=conf) == [None] * len(tests)
    assert host.run(live).stdout == before
    host.run("test ! -e /shared/ran")


def test_false_expectations_and_faults_fail(host, tmp_path):
    cases = [
        ({"sbatch": "", "expect": "reject"}, "expected: rejected\n  actual:   accepted"),
        ({"sbatch": "-J no", "expect": "accept"}, "Not today"),
        ({"sbatch": "-J no", "expect": "reject", "message": "tomorrow"}, 'saying "tomorrow"'),
        ({"sbatch": "", "expect": "accept", "job": {"Partition": "long"}}, "accepted, with Partition=batch"),
        ({"sbatch": "", "expect": "accept", "job": {"Partion": None}}, "did you mean Partition?"),
        ({"sbatch": "-J raise", "expect": "accept"}, "raised an error: own.lua:2: broken"),
        ({"sbatch": "", "modify": "Name=raise", "expect": "accept"}, "own.lua:12: broken too"),
        ({"sbatch": "-J field", "expect": "accept"}, "set partion"),
        ({"sbatch": "--tme=1", "expect": "reject"}, "unrecognized option"),
        ({"sbatch": "", "modify": "Nome=x", "expect": "reject"}, "came to no verdict"),
        ({"sbatch": "-J no", "modify": "Name=no", "expect": "reject"}, "its submission was rejected"),
        ({"sbatch": "", "user": "alcie", "expect": "reject"}, "knows no user alcie"),
    ]
    found = of_script(host, tmp_path, SCRIPT, [test for test, _ in cases])
    for (_, words), text in zip(cases, found, strict=True):
        assert words in text


def test_message_of_a_modification_is_seen_where_slurm_passes_it_on(host, tmp_path):
    test = {"sbatch": "", "modify": "Name=no", "expect": "reject", "message": "No new names"}
    (text,) = of_script(host, tmp_path, SCRIPT, [test])
    assert "shows users no message" in text if host.version == "22.05" else text is None


@pytest.mark.parametrize(("name", "patience", "words"), [("loop", 1, "endless loop"), ("exit", 20, "slurmctld died")])
def test_lost_controller_is_no_rejection_and_ends_the_tests(host, tmp_path, name, patience, words):
    (text,) = of_script(host, tmp_path, SCRIPT, [{"sbatch": f"-J {name}", "expect": "reject"}] * 2, patience=patience)
    assert words in text


def test_plain_requests_catch_a_raise_but_not_a_rejection(host, tmp_path):
    script = "function slurm_job_submit(job) %s end\nfunction slurm_job_modify() return 0 end\n"
    assert not any(of_script(host, tmp_path, script % "return slurm.ERROR"))
    *batch, interactive = of_script(host, tmp_path, script % "return #job.script * 0")
    assert not any(batch)
    assert "own.lua:1: attempt to get length" in interactive


def test_cli_filter_finds_its_module_whatever_the_search_path(host, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "words.lua").write_text('return {no = "Not here."}')
    (tmp_path / "filter.lua").write_text(CLI_FILTER)
    tests = [
        {"sbatch": "", "expect": "accept", "job": {"TimeLimit": 7}},
        {"srun": "-J no", "expect": "reject", "message": "Not here."},
        {"sbatch": "-J raise", "expect": "accept"},
    ]
    variable = {"cli_filter": {"script": "filter.lua", "modules": ["site/words.lua"]}, "tests": tests}
    *passed, raised = failures(host, tmp_path, variable, conf=SLURM_CONF)
    assert passed == [None, None]
    assert "filter.lua:7: broken" in raised


def test_live_reservations_are_there(host, tmp_path):
    host.run("scontrol create reservation Reservation=course Users=alice Nodes=n3 StartTime=now+1days Duration=60")
    host.run(f"until grep -q course {STATE}/resv_state; do sleep 0.1; done")
    test = {"sbatch": "--reservation=course", "user": "alice", "expect": "accept", "job": {"Reservation": "course"}}
    assert of_script(host, tmp_path, SCRIPT, [test]) == [None]
