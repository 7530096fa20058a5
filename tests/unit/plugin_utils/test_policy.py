import json
import random
import shlex

import pytest
import yaml

from lab.shell import CHECKOUT
from plugins.module_utils._layout import dumps
from plugins.plugin_utils import _lua_rehearsals
from plugins.plugin_utils._declarations import Declarations, File
from plugins.plugin_utils._model import check_offline
from plugins.plugin_utils._policy import TESTS_RECORD
from plugins.plugin_utils._policy_tests import failure
from plugins.plugin_utils._refusal import Consent, Refusal, Verdict
from plugins.plugin_utils._run import DONE, FAILED, Outcome
from plugins.plugin_utils._surveys import Surveys
from plugins.plugin_utils._work import Work, compare
from tests.unit.plugin_utils.world import cluster_of, controller, settings_of, survey

MAIN, MODULE = "/etc/slurm/job_submit.lua", "/etc/slurm/job_submit.d/lib.limits.lua"
ENTRIES = "function slurm_job_submit(job, p, u) return %s end\nfunction slurm_job_modify(j, r, p, u) return 0 end\n"
SCRIPT = 'local limits = require("lib.limits")\n' + ENTRIES % "limits.check(job)"
TEST = {"sbatch": "", "expect": "accept"}
EXAMPLES = CHECKOUT / "examples" / "job_submit"


@pytest.fixture
def settings(tmp_path):
    def make(script=SCRIPT, module="return {check = function(job) return 0 end}\n", others=None, **keys):
        (tmp_path / "lib").mkdir(exist_ok=True)
        for name, text in (("s.lua", script), ("lib/limits.lua", module), ("lib/init.lua", "")):
            (tmp_path / name).write_text(text)
        variable = {"script": "s.lua", "modules": ["lib/limits.lua"]} | keys
        return settings_of(folder=tmp_path, slurm_job_submit=variable, **(others or {}))

    return make


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"test": []}, "did you mean tests?"),
        ({"modules": ["lib/limits.lua", {"name": "lib/limits", "file": "s.lua"}]}, "would both be the module"),
        ({"modules": [{"name": 'a"]', "file": "s.lua"}]}, "modules[0].name"),
        ({"modules": [{"name": "../a", "file": "s.lua"}]}, "modules[0].name"),
        ({"cli_filter": {"modules": ["s.lua"]}}, "cli_filter has modules, but no script"),
        ({"extra_fields": {"job": ["a"]}}, "use one of job_desc"),
        ({"tests": [TEST] * 1001}, "keep it to 1000"),
        ({"tests": [{"expect": "accept"}]}, 'give sbatch: ""'),
        ({"tests": [{"sbatch": ""}]}, "tests[0] lacks 'expect'"),
        ({"tests": [TEST | {"expect": True}]}, "accept or reject"),
        ({"tests": [TEST | {"srun": ""}]}, "needs one of"),
        ({"tests": [TEST | {"sbatch": "-J 'a"}]}, "a shell could not read"),
        ({"tests": [TEST | {"sbatch": "--wait"}]}, "has --wait"),
        ({"tests": [TEST | {"modify": "TimeLimit 5"}]}, "such as TimeLimit=20"),
        ({"tests": [TEST | {"modify_user": "root"}]}, "tests[0].modify is None"),
        ({"tests": [TEST | {"script": "true"}]}, "starting with #!"),
        ({"tests": [TEST | {"expect": "reject", "job": {"Partition": "a"}}]}, "leaves no job"),
        ({"tests": [TEST | {"job": yaml.safe_load("TimeLimit: 1:00:00")}]}, "put it in quotes"),
    ],
)
def test_bad_input_is_named(settings, keys, words):
    with pytest.raises(Refusal) as refusal:
        settings(**keys)
    assert words in str(refusal.value)


def test_tests_need_a_script():
    with pytest.raises(Refusal, match="nothing to test"):
        settings_of(slurm_job_submit={"tests": [TEST]})


def test_modules_are_named_as_from_the_script(settings):
    modules = ["lib/limits.lua", "lib/init.lua", str(EXAMPLES / "gpus.lua"), {"Name": "a/b", "File": "s.lua"}]
    assert list(settings(modules=modules).policy.job_submit.modules) == ["a.b", "gpus", "lib", "lib.limits"]


def test_script_changes_with_its_modules_and_keeps_its_lines(settings):
    one, other = (settings(module=text).policy.texts() for text in ("return 1", "return 2"))
    assert one[MAIN] != other[MAIN]
    assert one[MAIN].endswith(SCRIPT)
    assert one[MAIN].count("\n") == SCRIPT.count("\n")
    assert settings(modules=[]).policy.texts() == {MAIN: SCRIPT}


def test_modules_come_first_in_a_change_and_in_the_record_that_a_rollback_follows(settings):
    texts = settings().policy.texts()
    assert list(texts) == list(json.loads(dumps({"files": texts}))["files"]) == [MODULE, MAIN]


def test_mending_an_edited_module_rewrites_the_script(settings):
    policy = settings().policy
    files = [
        File(item["path"], ["all"], policy.texts()[item["path"]], follows=item.get("follows", []))
        for item in policy.for_role()["job_submit"]
    ]
    digests = {file.path: file.digest() for file in files}

    def writes(**edited):
        found = {path: {"owner": "root", "mode": "0644", "digest": one} for path, one in (digests | edited).items()}
        host = survey("ctl", files=found, manifest={"files": digests, "services": [], "pending": {}})
        return [file.path for file in compare(host, Declarations(files=files), digests, digests).writes]

    assert writes() == []
    assert writes(**{MODULE: "edited"}) == [MODULE, MAIN]


def test_cli_filter_is_switched_on_beside_the_users_plugins(tmp_path):
    hooks = ("setup_defaults(a, b)", "pre_submit(a, b)", "post_submit(a, b, c)")
    (tmp_path / "c.lua").write_text("".join(f"function slurm_cli_{hook} return 0 end\n" for hook in hooks))
    made = settings_of(
        folder=tmp_path, slurm_job_submit={"cli_filter": "c.lua"}, slurm_config={"CliFilterPlugins": "syslog"}
    )
    plugins = [*survey("any")["plugins"], "cli_filter_lua", "cli_filter_syslog"]
    hosts = {name: survey(name, plugins=plugins) for name in ("n1", "n2")}
    conf = cluster_of(made, **hosts, ctl=controller(plugins=plugins)).sources["slurm.conf"]
    assert "CliFilterPlugins=syslog,lua\n" in conf
    assert "JobSubmitPlugins" not in conf


@pytest.mark.parametrize("judge", [check_offline, cluster_of])
def test_findings_name_the_users_file_and_line(settings, judge):
    with pytest.raises(Refusal, match=r"^lib/limits\.lua:2: "):
        judge(settings(module="return {\n= }"))
    script = "\n" + ENTRIES % "job.patched and 0 or 1"
    with pytest.raises(Refusal, match=r"^s\.lua:2: job\.patched .*\[unknown-field\]"):
        judge(settings(script))
    judge(settings(script, extra_fields={"job_desc": "patched"}))


def test_spank_scripts_and_lines_are_checked_too(settings, tmp_path):
    (tmp_path / "hook.lua").write_text("\nfunction (")
    others = {"slurm_spank_lua_scripts": ["hook.lua"], "slurm_spank_plugins": [{"name": "own", "path": "lua.so"}]}
    with pytest.raises(Refusal, match=r"(?s)^hook\.lua:2: .*\nslurm_spank_plugins \(own\): "):
        check_offline(settings(others=others))


def test_only_the_offline_check_warns_of_what_hosts_must_tell(settings):
    made = settings('require("posix")\n' + SCRIPT)
    assert any("s.lua:1: " in warning and "posix" in warning for warning in check_offline(made))
    assert not any("posix" in warning for warning in cluster_of(made).warnings)


@pytest.mark.parametrize("version", ["22.05", "24.11", None])
@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.yml")))
def test_examples_draw_no_finding(name, version):
    made = settings_of(folder=EXAMPLES, slurm_version=version, **yaml.safe_load((EXAMPLES / name).read_text()))
    assert not [warning for warning in check_offline(made) if ".lua" in warning]


@pytest.mark.parametrize("seed", range(20))
def test_options_reach_the_command_as_typed(settings, seed):
    chance = random.Random(seed)
    words = ["-" + "".join(chance.choices("ab $;'\"\\=é*", k=chance.randint(0, 6))) + "z" for _ in range(4)]
    tests = settings(tests=[TEST | {"sbatch": shlex.join(words)}, TEST | {"sbatch": words}]).policy.tests
    assert [test.trial.options for test in tests] == [words, words]


@pytest.mark.parametrize(
    ("wanted", "fields", "passes"),
    [
        ({"timelimit": "1-0"}, {"TimeLimit": "1-00:00:00"}, True),
        ({"TimeLimit": 10}, {"TimeLimit": "10:00:00"}, False),
        ({"TimeLimit": "infinite"}, {"TimeLimit": "UNLIMITED"}, True),
        ({"NumNodes": 2}, {"NumNodes": "2-2"}, True),
        ({"NumNodes": 2}, {"NumNodes": "2-4"}, False),
        ({"Requeue": False, "OverSubscribe": False}, {"Requeue": "0", "OverSubscribe": "NO"}, True),
        ({"Comment": None, "Account": None}, {"Account": "(null)", "Command": "x"}, True),
        ({"Account": None}, {"Account": "a"}, False),
        ({"Comment": "a"}, {}, False),
    ],
)
def test_fields_compare_by_meaning(settings, wanted, fields, passes):
    (test,) = settings(tests=[TEST | {"job": wanted}]).policy.tests
    reply = {"verdict": "accept", "output": "", "job": "1", "faults": [], "drops_message": False}
    assert (failure(test, {"submit": reply, "modify": None, "fields": fields}) is None) == passes


def planned(made, calls=None, **writes):
    calls = calls or {}
    works = {host: Work([File(path, []) for path in writes.get(host, [])]) for host in made.hosts}
    _lua_rehearsals.plan(made, Surveys({host: survey(host) for host in made.hosts}, "ctl"), works, calls, set())
    return calls


def test_tests_run_when_they_or_the_config_change_and_not_otherwise(settings):
    made = settings(tests=[TEST])
    assert made.policy.texts()[TESTS_RECORD] != settings(tests=[TEST | {"user": "a"}]).policy.texts()[TESTS_RECORD]
    assert planned(made) == planned(made, n1=["/etc/slurm/slurm.conf", "/etc/slurm/plugstack.conf"]) == {}
    only_tests = {"scripts": [], "stack": False, "tests": True}
    assert planned(made, ctl=[TESTS_RECORD]) == {
        "ctl": {"daemons": [], "writes": [], "removals": [], "lua": only_tests}
    }
    assert planned(made, {"ctl": {"daemons": ["slurmctld"]}})["ctl"]["lua"] == only_tests


def judged(made, outcomes, calls, broken=(), consent=()):
    verdict = Verdict(Consent.of(consent))
    _lua_rehearsals.judge(made, outcomes, calls, set(broken), [], verdict)
    return verdict


def test_tests_that_cannot_run_need_consent_but_plain_requests_do_not(settings):
    made, outcomes = settings(tests=[TEST]), {"ctl": Outcome(FAILED, "no memory")}
    calls = planned(made, ctl=[TESTS_RECORD])
    assert judged(made, outcomes, calls).wanted_consent == ["untested:ctl"]
    assert not judged(made, outcomes, calls, consent=["untested:ctl"]).errors
    assert not judged(settings(), outcomes, calls).errors


def test_every_host_checks_its_plugins_and_a_broken_one_stops_no_run(settings):
    made = settings(others={"slurm_spank_plugins": [{"name": "x", "path": "x.so"}]})
    conf = "/etc/slurm/plugstack.conf.d/x.conf"
    calls = planned(made, n1=[conf], n2=[conf])
    finding = {"severity": "error", "rule": "unloadable-plugin", "file": conf, "line": 1, "message": "bad", "key": ""}
    outcomes = dict.fromkeys(calls, Outcome(DONE, "", [{"plugstack": [finding], "scripts": [], "policy": None}]))
    assert judged(made, outcomes, calls).errors == ["n[1-2]: slurm_spank_plugins (x): bad [unloadable-plugin]"]
    assert not judged(made, outcomes, calls, broken=calls).errors


@pytest.mark.parametrize(("text", "checkers"), [("local x = 1\n", ["n1"]), ('require "posix"\n', ["n1", "n2"])])
def test_script_is_tried_on_each_host_only_if_it_loads_something(tmp_path, text, checkers):
    (tmp_path / "s.lua").write_text(text)
    made, path = settings_of(folder=tmp_path, slurm_spank_lua_scripts=["s.lua"]), "/etc/slurm/lua.d/s.lua"
    assert list(planned(made, n1=[path], n2=[path])) == checkers
