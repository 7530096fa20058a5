"""Two nodes in one container, whose srun, slurmd and slurmstepd run the Lua plugin under sanitizers."""

import shlex

from tests.slurm.rehearsal_cluster import cgroup_conf, wait_until

SCRIPTS = "/etc/slurm/lua.d"
LINE = f"required /opt/lua.so {SCRIPTS}/*.lua"
NOTES = "/var/tmp/notes"
REPORTS = "/var/tmp/sanitizer"
_SLURM_CONF = """\
ClusterName=lab
SlurmctldHost=ctl
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdPidFile=/run/slurmd-%n.pid
SlurmdLogFile=/var/log/slurm/slurmd-%n.log
SlurmdSpoolDir=/var/lib/slurm/slurmd-%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=10
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
NodeName=n1 NodeHostname=ctl Port=7001 CPUs=8 RealMemory=1000
NodeName=n2 NodeHostname=ctl Port=7002 CPUs=8 RealMemory=1000
PartitionName=batch Nodes=ALL Default=YES
"""
# nodelete keeps the plugin's frames readable in a report of leaks, which comes after Slurm has unloaded it.
_SANITIZED = "CFLAGS='-g -Werror -fsanitize=address,undefined' LDFLAGS=-Wl,-z,nodelete"
_ENVIRONMENT = (
    "LD_PRELOAD=/opt/libasan.so "
    f"ASAN_OPTIONS=log_path={REPORTS}/asan:exitcode=0:symbolize=0:detect_odr_violation=0:detect_leaks=%d "
    f"UBSAN_OPTIONS=log_path={REPORTS}/ubsan"
)
# Gives scripts note(...), which appends its arguments to NOTES as a line.
_PRELUDE = f"""\
local function note(...)
    local words = {{}}
    for i = 1, select("#", ...) do words[i] = tostring((select(i, ...))) end
    local file = assert(io.open("{NOTES}", "a"))
    file:write(table.concat(words, " ") .. "\\n")
    file:close()
end
"""


def build(host, lua, flags):
    host.run(f"rm -rf /opt/build; cp -r /src/src/spank-lua /opt/build; make -C /opt/build LUA=lua{lua} {flags}")


class SpankCluster:
    def __init__(self, host, lua):
        self.host = host
        build(host, lua, _SANITIZED)
        host.run(f"install /opt/build/lua.so /opt/lua.so; install -d -m 1777 {REPORTS} /shared/alice")
        host.run("ln -sf $(gcc -print-file-name=libasan.so) /opt/libasan.so")
        host.write("/etc/slurm/slurm.conf", _SLURM_CONF)
        host.write("/etc/slurm/cgroup.conf", cgroup_conf(host))
        # Slurm gives the prolog an environment of its own.
        host.write("/opt/slurmstepd", f'#!/bin/sh\nexec env {_ENVIRONMENT % 0} /usr/sbin/slurmstepd "$@"\n')
        host.run("chmod +x /opt/slurmstepd")
        self.use()
        host.run("systemctl start munge; pgrep -x slurmctld || slurmctld")
        self.restart_nodes()

    def restart_nodes(self):
        self.host.run(
            "for file in /run/slurmd-n?.pid; do test -f $file || continue; pid=$(cat $file); kill $pid; "
            "while test -e /proc/$pid; do sleep 0.05; done; done; "
            f"for node in n1 n2; do {_ENVIRONMENT % 0} slurmd -N $node -d /opt/slurmstepd; done"
        )
        listening = "ss -Htln | grep -c ':700[12] '"
        wait_until(self.host, f'test "$({listening}) $(sinfo -h -t idle -o %D)" = "2 2"')

    def use(self, line=LINE, **scripts):
        """Replace the plugstack line and the scripts, and forget the notes."""
        commands = [f"rm -rf {SCRIPTS}; mkdir {SCRIPTS}; install -m 0666 /dev/null {NOTES}"]
        files = {f"{SCRIPTS}/{name}.lua": _PRELUDE + text for name, text in scripts.items()}
        for path, text in (files | {"/etc/slurm/plugstack.conf": line}).items():
            commands.append(f"printf '%s\\n' {shlex.quote(text)} >{path}")
        self.host.run("\n".join(commands))

    def run(self, command, check=True, environment=""):
        """Run one of Slurm's commands as alice, and wait until its job's epilogs have run."""
        program, _, arguments = command.partition(" ")
        # The tasks are not under test.
        export = "--export=ALL,LD_PRELOAD="
        done = self.host.run(
            f"cd /shared/alice; status=0; runuser -u alice -- timeout 60 env {_ENVIRONMENT % 1} {environment} "
            f"{program} {export} {arguments} || status=$?; "
            'while test -n "$(squeue -h)"; do sleep 0.05; done; exit $status',
            check,
            timeout=90,
        )
        findings = self.sanitizer_findings()
        assert not findings, "\n".join(findings)
        return done

    def notes(self):
        return self.host.run(f"cat {NOTES}").stdout.splitlines()

    def sanitizer_findings(self):
        """Every report of an error, and those of leaks in which the plugin or Lua allocated. Slurm has its own."""
        text = self.host.run(f"find {REPORTS} -type f -exec cat {{}} + -exec rm {{}} +").stdout
        findings = []
        for report in text.split("\n\n"):
            allocator = next((row for row in report.splitlines() if row.lstrip().startswith("#1 ")), "")
            is_our_leak = "leak of" in report and ("/opt/lua.so" in allocator or "liblua" in allocator)
            if is_our_leak or "ERROR: AddressSanitizer" in report or "runtime error" in report:
                findings.append(report)
        return findings
