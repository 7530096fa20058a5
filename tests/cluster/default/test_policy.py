"""Submission policy on a live cluster. The tests write into the scratch copy of the inventory."""

import pytest

SCRIPT = """\
local limits = require("site.limits")

function slurm_job_submit(job, partitions, submit_uid)
    if job.time_limit ~= slurm.NO_VAL and job.time_limit > limits.minutes then
        slurm.log_user("At most %d minutes.", limits.minutes)
        return slurm.ERROR
    end
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, modify_uid)
    return slurm.SUCCESS
end
"""
CLI_FILTER = """\
function slurm_cli_setup_defaults(options, early) options["comment"] = "filtered" return slurm.SUCCESS end
function slurm_cli_pre_submit(options, offset) return slurm.SUCCESS end
function slurm_cli_post_submit(offset, job, step) return slurm.SUCCESS end
"""
MODULE = "/etc/slurm/job_submit.d/site.limits.lua"
KEEP_ASKING = "while sleep 0.1; do sbatch --test-only --time=99 --wrap true 2>>/tmp/answers; done"
MISTAKES = {
    "syntax": (SCRIPT.replace(" then\n", "\n"), "files/bad.lua:5: "),
    "field": (SCRIPT.replace("job.time_limit >", "job.timelimit >"), "files/bad.lua:4: job.timelimit"),
}


def write(cluster, name, text):
    path = cluster.inventory.parent / "files" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return "files/" + name


def policy(cluster, name, text=SCRIPT):
    module = write(cluster, "site/limits.lua.j2", "return {minutes = {{ most_minutes | default(60) }}}\n")
    return {"script": write(cluster, name, text), "modules": [module]}


def answer(cluster, minutes):
    return cluster.as_alice(f"sbatch --test-only --time={minutes} --wrap true").stderr


@pytest.mark.parametrize(("text", "words"), MISTAKES.values(), ids=MISTAKES)
def test_mistake_in_the_script_is_refused(cluster, text, words):
    assert words in cluster.refused(hosts=["ctl"], slurm_job_submit=policy(cluster, "bad.lua", text))
    assert cluster.as_alice("srun true").rc == 0


def test_new_test_runs_on_an_unchanged_script_and_its_failure_is_refused(cluster):
    tests = [{"sbatch": "--time=8-0", "user": "alice", "expect": "accept"}]
    run = cluster.refused(hosts=["ctl"], slurm_job_submit={"script": "files/job_submit.lua", "tests": tests})
    assert "slurm_job_submit.tests[0] (sbatch --time=8-0 as alice) fails" in run
    assert "expected: accepted\n  actual:   rejected" in run
    assert cluster.as_alice("srun true").rc == 0


def test_missing_required_plugin_is_refused(cluster):
    run = cluster.refused(hosts=["login", "n01"], slurm_spank_plugins=[{"name": "gone", "path": "spank_gone.so"}])
    assert "spank_gone.so" in run
    assert cluster.as_alice("srun true").rc == 0


def test_changed_module_and_its_rollback_take_effect_with_no_restart(cluster):
    tests = [
        {"sbatch": "--time=61", "expect": "reject"},
        {"srun": "", "expect": "accept", "job": {"Comment": "filtered"}},
    ]
    cli_filter = write(cluster, "filter.lua", CLI_FILTER)
    cluster.variables = {"slurm_job_submit": policy(cluster, "own.lua") | {"cli_filter": cli_filter, "tests": tests}}
    cluster.site()
    assert "At most 60 minutes." in answer(cluster, 61)
    assert "Comment=filtered" in cluster.as_alice("srun sh -c 'scontrol show job $SLURM_JOB_ID'").stdout

    daemon = cluster.sh("ctl", "pgrep -ox slurmctld")
    assert cluster.site(most_minutes=30).changed == {"ctl"}
    assert "At most 30 minutes." in answer(cluster, 31)

    # The login host comes after the controller, which has taken the new module by the time that it fails.
    write(cluster, "filter.lua", CLI_FILTER + "-- changed\n")
    cluster.sh("login", "mount --bind /etc/slurm /etc/slurm; mount -o remount,bind,ro /etc/slurm")
    cluster.sh("ctl", f"systemd-run --unit=asking sh -c '{KEEP_ASKING}'")
    run = cluster.attempt(most_minutes=10)
    cluster.sh("login", "umount /etc/slurm")
    assert "At most 10 minutes." in cluster.sh("ctl", "systemctl stop asking; cat /tmp/answers; rm /tmp/answers")
    assert "failed and was rolled back" in run
    assert "At most 30 minutes." in answer(cluster, 31)
    assert cluster.sh("ctl", "pgrep -ox slurmctld") == daemon
    assert "job.sh" not in cluster.sh("ctl", "squeue --states=all --format=%j")

    cluster.reset()
    cluster.site()
    assert not cluster.host("ctl").file(MODULE).exists
    assert not cluster.host("login").file("/etc/slurm/cli_filter.lua").exists
    assert "at most 7 days" in answer(cluster, "8-0")
