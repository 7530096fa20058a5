"""Lua SPANK scripts from site.yml to a running job, for any lab that has been deployed."""

import re

from lab.shell import CHECKOUT
from tests.cluster.harness import wait_for

SCRIPTS = "/etc/slurm/lua.d"
LUA_CONF = "/etc/slurm/plugstack.conf.d/lua.conf"
PLUGIN = "$(find /usr/lib* -maxdepth 3 -path '*/slurm*/lua.so')"
_TEMPLATE = """\
function slurm_spank_user_init(spank)
    spank:setenv("GREETING", "{{ greeting }} " .. spank.args[1], true)
end
"""
_ON_THE_NODE = (
    *("init", "slurmd_init", "job_prolog", "init_post_opt", "user_init", "task_init_privileged", "task_init"),
    *("task_post_fork", "task_exit", "exit", "job_epilog", "slurmd_exit"),
)


def check_lua_scripts(cluster, submit_host, node):
    """Deploy scripts, use them from `submit_host` on `node`, and drop them."""
    (cluster.inventory.parent / "greet.lua.j2").write_text(_TEMPLATE)
    variables = {
        "slurm_spank_lua_scripts": [str(CHECKOUT / "examples/spank/project.lua"), "greet.lua.j2"],
        "slurm_spank_lua": {"demo": True, "args": ["world"]},
        "greeting": "hello",
    }
    try:
        cluster.site(**variables)
        assert cluster.sh(node, f"cat {LUA_CONF}") == f"required lua.so {SCRIPTS}/*.lua world"
        assert cluster.host(node).file(f"{SCRIPTS}/disabled/demo.lua").exists
        _check_job(cluster, submit_host, node)
        again = cluster.site("-vvv", **variables)
        assert not again.changed
        modules = [name for name in re.findall(r"Using module file \S+/(\w+)\.py", again.output) if name != "rpm_build"]
        members = set(cluster.hosts) - {"builder"}
        assert sorted(modules) == ["controller_survey"] + ["host_survey"] * (len(members) - 1)
    finally:
        cluster.site()
    for host in (submit_host, node):
        assert cluster.sh(host, f"find {SCRIPTS} -type f; find /etc/slurm -name lua.conf") == ""
    assert cluster.as_alice(f"srun -w {node} true", submit_host).stderr == ""


def _check_job(cluster, submit_host, node):
    job = cluster.as_alice(f"srun -w {node} --project=fusion printenv JOB_PROJECT GREETING", submit_host)
    assert job.stdout == "fusion\nhello world\n", job.stderr
    assert re.findall(r"demo: (\w+) in context local", job.stderr) == [
        "init",
        "init_post_opt",
        "local_user_init",
        "exit",
    ]

    wait_for(lambda: not cluster.sh(node, "squeue --noheader --user=alice --name=printenv"))
    cluster.sh(node, "systemctl restart slurmd")
    log = cluster.sh(node, "cat /var/log/slurm/slurmd.log")
    assert set(re.findall(r"demo: (\w+) in context", log)) == set(_ON_THE_NODE)
