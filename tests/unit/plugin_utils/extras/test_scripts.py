import subprocess

import pytest

from plugins.plugin_utils._extras.programs import Program
from plugins.plugin_utils._extras.runners import list_runner
from plugins.plugin_utils._model import check_offline
from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils.world import cluster_of, controller, settings_of, survey

SCRIPTS = "/etc/slurm/scripts"


@pytest.fixture
def with_script(tmp_path):
    def settings(content, kind="prolog", **item):
        (tmp_path / "one").write_bytes(content.encode())
        return settings_of(folder=tmp_path, slurm_scripts={kind: [{"script": "one"} | item]})

    return settings


@pytest.fixture
def run_list(tmp_path):
    """Run a runner as Slurm does, with no PATH. None stands for a script that has been removed."""

    def run(name, bodies, args=()):
        programs = [Program("", str(tmp_path / str(n)), "#!/bin/sh\n", args) for n in range(len(bodies))]
        for number, body in enumerate(bodies):
            if body is not None:
                (tmp_path / str(number)).write_text(f"#!/bin/sh\n{body}\n")
                (tmp_path / str(number)).chmod(0o755)
        argv = ["/bin/sh", "-c", list_runner(name, "", programs).text, "runner", "n[1-2]"]
        done = subprocess.run(argv, env={}, capture_output=True, text=True)
        return done.returncode, done.stdout

    return run


def test_prolog_stops_at_the_first_failure_and_epilog_goes_on(run_list):
    bodies = ["echo a", "echo b; exit 3", "echo c; exit 4"]
    assert run_list("prolog", bodies) == (3, "a\nb\n")
    assert run_list("epilog", bodies) == (3, "a\nb\nc\n")


def test_task_prologs_lines_stay_apart(run_list):
    assert run_list("task_prolog", ["printf 'export A=1'", "printf 'export B=2'"]) == (0, "export A=1\nexport B=2\n")


def test_script_that_is_removed_meanwhile_fails_nothing(run_list):
    assert run_list("prolog", [None, "echo b"]) == (0, "b\n")


def test_args_stay_text_and_come_before_slurms(run_list):
    assert run_list("resume", ['printf "%s|" "$@"'], ("a b", "$(id)", "'")) == (0, "a b|$(id)|'|n[1-2]|")


@pytest.mark.parametrize("text", ["\ufeff#!/bin/sh\r\ntrue\r\n", "#!/bin/sh\rtrue\r", "\n\n#!/bin/sh\ntrue"])
def test_text_of_other_systems_is_mended(with_script, text):
    cluster = cluster_of(with_script(text, "TaskProlog"))
    assert cluster.sources[SCRIPTS + "/task_prolog.d/one"] == "#!/bin/sh\ntrue\n"
    assert f"TaskProlog={SCRIPTS}/task_prolog.sh" in cluster.sources["slurm.conf"].splitlines()
    assert [file["path"] for file in cluster.for_roles["scripts"]] == [
        SCRIPTS + "/task_prolog.d/one",
        SCRIPTS + "/task_prolog.sh",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("echo hi\n", "line 1, names no interpreter"),
        ("#!bash\n", "line 1, names no interpreter"),
        ("#!/usr/bin/env python3 -u\n", "write /usr/bin/env -S"),
        ("#!/bin/bash\ntrue\nif true; then\nfi\n", "not valid bash: line 4"),
        ("#!/bin/sh\necho 'open\n", "not valid sh"),
        ("#!/usr/bin/env python3\n\nreturn 1\n", "not valid python3: line 3"),
        ("#!/usr/bin/perl -T\nuse strict;\nif (1) {\n", "not valid perl"),
    ],
)
def test_broken_script_is_refused_offline(with_script, text, words):
    with pytest.raises(Refusal, match=r"slurm_scripts.prolog\[0\] \(one\).*" + words):
        check_offline(with_script(text))


@pytest.mark.parametrize(
    "text",
    [
        "#!/bin/bash\nshopt -s extglob\necho !(x) $(touch MARK)\n",
        "#!/usr/bin/python3\nopen('MARK', 'w')\n",
        "#!/usr/bin/perl\nBEGIN { open(F, '>MARK') }\nuse No::Such::Module;\n",
    ],
)
def test_checking_runs_nothing(with_script, tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    assert check_offline(with_script(text)) == []
    assert not (tmp_path / "MARK").exists()


def test_syntax_check_can_be_left_out(with_script):
    assert check_offline(with_script("#!/bin/sh\nexit\n((\n", syntax_check="no")) == []


def test_bashism_is_an_error_only_where_sh_is_dash(with_script):
    settings = with_script("#!/bin/sh\nlist=(a b)\n")
    assert "needs bash" in check_offline(settings)[0]
    cluster_of(settings, n1=survey("n1", family="el"), n2=survey("n2", family="el"))
    with pytest.raises(Refusal, match="needs bash"):
        cluster_of(settings)


def test_interpreter_is_needed_only_where_the_script_runs(with_script):
    lacking = {"user": [], "group": [], "program": ["/usr/bin/tclsh", SCRIPTS + "/prolog.sh"], "library": []}
    settings = with_script("#!/usr/bin/env tclsh\n")
    cluster_of(settings, ctl=controller(lacking=lacking))
    with pytest.raises(Refusal, match=r"^n2: .*\(one\) needs /usr/bin/tclsh, which is missing here[^\n]*$"):
        cluster_of(settings, n2=survey("n2", lacking=lacking))


def test_runner_outlives_its_list():
    ctl = controller()
    ctl["memory"]["extras"] = {"runners": ["task_epilog"]}
    cluster = cluster_of(ctl=ctl)
    assert "TaskEpilog" not in cluster.sources["slurm.conf"]
    assert subprocess.run(["/bin/sh", "-c", cluster.sources[SCRIPTS + "/task_epilog.sh"]]).returncode == 0


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"slurm_scripts": {"prologue": "x"}}, "did you mean prolog?"),
        (
            {"slurm_scripts": {"prolog": {"program": "/a"}}, "slurm_config": {"prolog": "/b"}},
            "list it there as {program: /b}",
        ),
        ({"slurm_scripts": {"prolog": [{"program": "/bin/a -x"}]}}, "an absolute path, with no args"),
        ({"slurm_health_check": {"interval": 5}}, "either script"),
        ({"slurm_health_check": {"program": "/a", "timeout": 60}}, "from 1 to 50 seconds"),
        ({"slurm_health_check": {"program": "/usr/sbin/nhc", "resume": True}}, "set both"),
    ],
)
def test_bad_variables(variables, words):
    with pytest.raises(Refusal) as refusal:
        settings_of(**variables)
    assert words in str(refusal.value)


def test_nhc_is_left_to_drain_by_itself():
    cluster = cluster_of(settings_of(slurm_health_check={"program": "/usr/sbin/nhc", "states": ["IDLE", "CYCLE"]}))
    assert {"HealthCheckInterval=300", "HealthCheckNodeState=IDLE,CYCLE"} < set(cluster.sources["slurm.conf"].split())
    assert "\ndrain=no\n" in cluster.sources[SCRIPTS + "/health_check.sh"]
