"""A rehearsal reaches nothing live, and leaves nothing behind."""

import pytest

from tests.slurm.rehearsal_cluster import (
    CALL,
    CONFIG,
    NO_HARM,
    SLURM_CONF,
    STATE,
    changed,
    harm,
    rehearse,
    start_cluster,
    wait_until,
    without_node,
)

TRAP = "/usr/local/bin/trap"
PROGRAMS = (
    "SlurmctldPrimaryOnProg SlurmctldPrimaryOffProg PrologSlurmctld EpilogSlurmctld MailProg SuspendProgram "
    "ResumeProgram ResumeFailProgram RebootProgram ResvProlog ResvEpilog"
)
WAYS_OUT = {
    "programs": "".join(f"{key}={TRAP}\n" for key in PROGRAMS.split()) + "SuspendTime=1\n",
    "job log": "JobCompType=jobcomp/filetxt\nJobCompLoc=/srv/open/jobs.log\n",
    "job log script": f"JobCompType=jobcomp/script\nJobCompLoc={TRAP}\n",
    "logs": "SlurmctldLogFile=/srv/open/ctld.log\nSlurmSchedLogFile=/srv/open/sched.log\nSlurmSchedLogLevel=1\n",
    "pid file": "SlurmctldPidFile=/srv/open/ctld.pid\n",
    "state folder": "StateSaveLocation=/srv/open/state\n",
    "root": "SlurmUser=root\n",
}
# The test's own servers, standing for a name service, another daemon and the network.
LISTENERS = """
import os, select, socket
servers = []
for path in ("/var/lib/sss/pipes/nss", "/run/slurmctld/sack.socket"):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    servers.append(socket.socket(socket.AF_UNIX))
    servers[-1].bind(path)
    os.chmod(path, 0o777)
servers.append(socket.create_server(("127.0.0.1", 7777)))
for server in servers:
    server.listen()
open("/tmp/listening", "w").write(str(os.getpid()))
while True:
    for server in select.select(servers, [], [])[0]:
        server.accept()
"""
PROBE = """
import os, socket, sys
def reach(family, address):
    socket.socket(family).connect(address)
attempts = {
    "file": lambda: open("/srv/open/probe", "w"),
    "mount": lambda: open("/shared/probe", "w"),
    "socket": lambda: reach(socket.AF_UNIX, "/var/lib/sss/pipes/nss"),
    "run": lambda: reach(socket.AF_UNIX, "/run/slurmctld/sack.socket"),
    "network": lambda: reach(socket.AF_INET, ("127.0.0.1", 7777)),
    "process": lambda: os.kill(int(sys.argv[1]), 0),
    "hostname": lambda: socket.sethostname(socket.gethostname()),
}
for name, attempt in attempts.items():
    try:
        attempt()
        print(name, end=" ")
    except OSError:
        pass
print("done", end="")
"""
ENDLESS = {"/etc/slurm/job_submit.lua": "os.execute('sleep 4321')"}


@pytest.fixture(scope="module")
def host(slurm_host):
    start_cluster(slurm_host)
    slurm_host.write(TRAP, "#!/bin/sh\ntouch /srv/open/trapped\n")
    slurm_host.write("/srv/listeners.py", LISTENERS)
    slurm_host.write("/srv/probe.py", PROBE)
    slurm_host.run(f"""
        chmod 755 {TRAP}; mkdir -m 777 /srv/open
        setsid python3 /srv/listeners.py >/dev/null 2>&1 &
        scontrol update job=2 MailType=ALL MailUser=alice
        runuser -u slurm -- strigger --set --jobid=2 --fini --program={TRAP}
    """)
    wait_until(slurm_host, f"test -s /tmp/listening && grep -q trap {STATE}/trigger_state")
    return slurm_host


def world(host):
    return host.run("""
        find /etc /srv /shared /tmp /run/slurm* /run/munge -printf '%p %i %s %T@ %U %m\\n'
        cat /proc/self/mountinfo; pgrep -a 'slurm|munged|sleep'; squeue -ho '%i %T'
        grep -c 'Killing\\|Invalid\\|Terminate' /var/log/slurm/*.log || true
    """).stdout


@pytest.mark.parametrize("name", WAYS_OUT)
def test_a_rehearsal_that_ends_a_job_changes_nothing(host, name):
    before = world(host)
    verdict = rehearse(host, without_node("n2") + WAYS_OUT[name])
    assert [job["id"] for job in verdict["ended"]] == ["2"], verdict
    assert world(host) == before


def test_the_live_socket_of_auth_slurm_stays(host):
    before = world(host)
    verdict = rehearse(host, SLURM_CONF + "AuthType=auth/slurm\nCredType=cred/slurm\n")
    assert "cred/slurm" in verdict["fatal"] if host.version == "22.05" else harm(verdict) == NO_HARM
    assert world(host) == before


def test_triggers_are_not_copied(host):
    listing = f"from plugins.module_utils._rehearsal import state; print(*state.copy({STATE!r}).files)"
    assert {"job_state", "trigger_state"} & set(host.python(listing).split()) == {"job_state"}


@pytest.mark.parametrize(
    ("setting", "script"),
    [("JobSubmitPlugins=lua", "job_submit.lua"), ("BurstBufferType=burst_buffer/lua", "burst_buffer.lua")],
)
def test_lua_run_as_root_reaches_nothing(host, setting, script):
    probe = "python3 /srv/probe.py " + host.run("cat /tmp/listening").stdout
    unfenced = host.run(f"{probe}; rm /srv/open/probe /shared/probe").stdout
    assert unfenced == "file mount socket run network process hostname done"
    files = {f"/etc/slurm/{script}": f"error('reached: ' .. io.popen('{probe}'):read('*a'))"}
    verdict = rehearse(host, changed("SlurmUser=slurm", "SlurmUser=root") + setting + "\n", files)
    if (host.version, script) == ("22.05", "burst_buffer.lua"):
        assert harm(verdict) == NO_HARM  # This version does not run the script when it starts.
    else:
        assert "reached: done" in verdict["fatal"]


def test_lua_may_write_its_log_to_memory(host):
    script = """
        assert(io.open("/var/log/submit.log", "a")):write("x")
        function slurm_job_submit() return 0 end
        function slurm_job_modify() return 0 end
    """
    text, path = SLURM_CONF + "JobSubmitPlugins=lua\n", "/etc/slurm/job_submit.lua"
    assert harm(rehearse(host, text, {path: script})) == NO_HARM
    host.run("test ! -e /var/log/submit.log")
    verdict = rehearse(host, text, {path: script.replace("/var/log", "/srv/open")})
    assert verdict["fatal"] is None
    assert "/srv/open/submit.log" in verdict["unable"]


def test_a_daemon_that_hangs_is_given_up(host):
    before = world(host)
    verdict = rehearse(host, SLURM_CONF + "JobSubmitPlugins=lua\n", ENDLESS, timeout=1)
    assert "not ready in time" in verdict["unable"]
    assert (verdict["fatal"], verdict["jobs"]) == (None, 4)
    assert world(host) == before


def test_a_killed_rehearsal_leaves_nothing(host):
    files = {CONFIG: SLURM_CONF + "JobSubmitPlugins=lua\n", **ENDLESS}
    host.write("/srv/call.py", CALL.format(config=CONFIG, files=files, node=None, timeout=600))
    before = world(host)
    caller = host.run("python3 - </srv/call.py >/dev/null 2>&1 & echo $!").stdout
    wait_until(host, "pgrep -fx 'sleep 4321'")
    host.run(f"kill -9 {caller}")
    wait_until(host, "! pgrep -fx 'python3 -'")
    assert world(host) == before


def test_says_why_when_it_may_not_make_namespaces(host):
    call = CALL.format(config=CONFIG, files={}, node=None, timeout=60)
    answer = host.run("setpriv --bounding-set -sys_admin --inh-caps -sys_admin python3 -", stdin=call).stdout
    assert "may not make namespaces" in answer
    assert '"jobs": 4' in answer
    assert "needs root" in host.run("runuser -u alice -- python3 -", stdin=call).stdout
