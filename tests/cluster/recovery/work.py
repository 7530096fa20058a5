"""Jobs that end all through a rotation, and what became of them."""

import base64
import hashlib
import os
import signal

from tests.cluster.harness import wait_for

_JOBS = 12
_STEP_JOBS = 8
# A job ends once /shared/end-NUMBER exists. Every other one ends in a step that spans both nodes.
_WAIT = "until test -e /shared/end-$0; do sleep 0.3; done"


class Stream:
    """Running jobs, which end one after another from `start_ending`, and waiting jobs that take their places."""

    def __init__(self, cluster, name):
        self.cluster, self.name = cluster, name
        script = f"""
            echo '{_WAIT}' >/shared/wait-{name}.sh
            sed -i 's/$0/{name}-$1/' /shared/wait-{name}.sh
            for number in $(seq {_JOBS + _STEP_JOBS}); do
                command="sh /shared/wait-{name}.sh $number"; nodes=1
                if [ $((number % 5)) -lt 2 ]; then command="srun $command"; nodes=2; fi
                job=$(sbatch --parsable -J {name} -N $nodes -o /shared/{name}-$number.out --wrap "$command")
                sbatch -J {name} -d afterok:$job -o /dev/null --wrap true
            done"""
        cluster.sh("ctl", "chmod 1777 /shared")
        assert cluster.as_alice(script, "ctl").rc == 0
        running = f"squeue --noheader --name={name} --states=RUNNING | wc -l"
        wait_for(lambda: int(cluster.sh("ctl", running)) == _JOBS + _STEP_JOBS)
        wait_for(
            lambda: int(cluster.sh("ctl", r"squeue --noheader --steps -o %i | grep -c '\.0' || true")) == _STEP_JOBS
        )

    def start_ending(self, seconds):
        pause = seconds / (_JOBS + _STEP_JOBS)
        loop = f"for n in $(seq {_JOBS + _STEP_JOBS}); do touch /shared/end-{self.name}-$n; sleep {pause}; done"
        self.cluster.sh("n01", f"setsid sh -c '{loop}' >/dev/null 2>&1 &")

    def assert_all_completed(self):
        """Once each, with every step."""
        wait_for(lambda: not self.cluster.sh("ctl", f"squeue --noheader --name={self.name}"), 120)
        listing = f"sacct -anP --duplicates --name={self.name} --format=JobID,State,ExitCode"
        wait_for(lambda: not any(word in self.cluster.sh("ctl", listing) for word in ("RUNNING", "PENDING")))
        rows = [line.split("|") for line in self.cluster.sh("ctl", listing).splitlines()]
        assert [row for row in rows if row[1:] != ["COMPLETED", "0:0"]] == []
        assert len([row for row in rows if "." not in row[0]]) == 2 * (_JOBS + _STEP_JOBS)
        assert len([row for row in rows if row[0].endswith(".0")]) == _STEP_JOBS


def read_until(process, start):
    """Return a playbook's output up to the line that starts so."""
    lines = []
    for line in process.stdout:
        lines.append(line)
        if line.startswith(start):
            return "".join(lines)
    raise AssertionError("".join(lines))


def kill(process):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def keys_of(cluster, path, hosts=None):
    return {base64.b64decode(cluster.sh(host, f"base64 {path}")) for host in hosts or cluster.hosts}


def copies_of(cluster, key, host):
    """The files of ours and of Slurm's that hold a key."""
    sums = cluster.sh(host, "find /var/lib/hpcops-slurm* /etc/slurm /etc/munge -type f -exec sha256sum {} +")
    return [line.split()[1] for line in sums.splitlines() if line.startswith(hashlib.sha256(key).hexdigest())]


def assert_hidden(key, text, folder):
    forms = [key, base64.b64encode(key), base64.urlsafe_b64encode(key), key.hex().encode()]
    texts = [text.encode(), *(path.read_bytes() for path in folder.rglob("*") if path.is_file())]
    assert not [form for form in forms for text in texts if form[:24] in text]
