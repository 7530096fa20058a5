"""Deploy the example cluster and show an ordinary user's jobs on it."""

import os
import shlex
import subprocess

from . import playbooks
from .hosts import Lab

# Each command, and whether it should succeed.
_SHOW = [
    ("sinfo", True),
    ("srun -N3 hostname", True),
    ("sbatch --wait --output=demo.out --wrap 'echo hello from $(hostname)' && cat demo.out", True),
    ("srun -N3 --mpi=pmix mpi-sum", True),
    ("sbatch --time=30-0 --wrap true  # job_submit.lua allows a week at most", False),
]


def demo(lab: Lab) -> None:
    site = playbooks.command(lab, playbooks.EXAMPLE)
    if subprocess.run(site, env=playbooks.environment(), stdin=subprocess.DEVNULL).returncode != 0:
        raise SystemExit("site.yml failed. The hosts are still up; remove them with: make demo-down")
    login = lab.container("login")
    for command, should_succeed in _SHOW:
        print(f"\nalice@login$ {command}", flush=True)
        done = subprocess.run(["docker", "exec", login, "su", "-", "alice", "-c", command], timeout=180)
        if (done.returncode == 0) != should_succeed:
            raise SystemExit(f"That should have {'worked' if should_succeed else 'been refused'}.")
    print(f"""
The cluster is up.
  Log in:     docker exec -it {login} su - alice
  Read logs:  docker exec {lab.container("ctl")} tail /var/log/slurm/slurmctld.log
              docker exec {lab.container("n01")} tail /var/log/slurm/slurmd.log
  Run again:  {shlex.join(os.path.relpath(word) if os.path.isabs(word) else word for word in site)}
  Tear down:  make demo-down""")
