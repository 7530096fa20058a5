"""Jobs that span an upgrade, on any lab that runs greet.lua."""

import shlex

from tests.cluster.harness import wait_for

UPGRADE = "hpcops.slurm.upgrade"


class Jobs:
    """Each waits at a gate, then starts a step that needs the Lua SPANK plugin."""

    def __init__(self, cluster, name, submit_host="login"):
        self._cluster, self._name, self._submit_host, self.ids = cluster, name, submit_host, []

    def submit(self, options, gate="end", command="srun printenv GREETING"):
        script = f"until test -e {self._gate(gate)}; do sleep 0.5; done; {command}"
        done = self._cluster.as_alice(
            f"sbatch --parsable --no-requeue --mem=10 {options} --wrap {shlex.quote(script)}", self._submit_host
        )
        assert done.rc == 0, done.stderr
        self.ids.append(done.stdout.strip())
        return self.ids[-1]

    def occupy(self, nodes):
        """One job runs on each node, and one waits for each."""
        running = [self.submit(f"--exclusive --nodelist={node}") for node in nodes]
        for node in nodes:
            self.submit(f"--exclusive --nodelist={node}")
        wait_for(lambda: all(self._cluster.queue()[job][0] == "RUNNING" for job in running))

    def open(self, gate):
        self._cluster.sh("ctl", f"touch {self._gate(gate)}")

    def finish(self):
        self.open("end")
        wait_for(lambda: not set(self.ids) & set(self._cluster.queue()))
        for job in self.ids:
            assert self._cluster.sh("ctl", f"cat /shared/alice/slurm-{job}.out") == "hello", job

    def _gate(self, gate):
        return f"/shared/{self._name}-{gate}"
