"""What the stories share."""

import json
import shlex

from tests.cluster.harness import wait_for

_REQUEST = """
import sys, urllib.error, urllib.request
url, token, body = sys.argv[1:]
headers = {"X-SLURM-USER-TOKEN": token, "X-SLURM-USER-NAME": "alice"} if token else {}
headers["Content-Type"] = "application/json"
try:
    with urllib.request.urlopen(urllib.request.Request(url, body.encode(), headers)) as answer:
        print(answer.status, answer.read().decode())
except urllib.error.HTTPError as error:
    print(error.code, error.read().decode())
"""


def is_old(cluster):
    return " 22." in cluster.sh("login", "slurmd -V")


def submit_over_rest(cluster, token):
    """The status and the body of the answer."""
    script, job = "#!/bin/sh\ntrue", {"current_working_directory": "/tmp", "standard_output": "/dev/null"}
    version, job["environment"] = ("v0.0.38", {"A": "b"}) if is_old(cluster) else ("v0.0.41", ["A=b"])
    url = f"http://127.0.0.1:6820/slurm/{version}/job/submit"
    argv = ["python3", "-c", _REQUEST, url, token, json.dumps({"script": script, "job": job})]
    status, _, body = cluster.sh("login", shlex.join(argv)).partition(" ")
    return int(status), body


def token_of_alice(cluster):
    return cluster.as_alice("scontrol token").stdout.strip().removeprefix("SLURM_JWT=")


def await_record(cluster, job, state):
    wait_for(lambda: cluster.sh("login", f"sacct -nPX --allusers --jobs {job} --format State").startswith(state))


def start_stepping_job(cluster, name):
    """A job that starts a step whenever it is asked, and ends if one fails."""
    loop = f"while sleep 0.2; do if rm {name}.ask 2>/dev/null; then srun true || exit; touch {name}.done; fi; done"
    submitted = cluster.as_alice(f"sbatch --parsable --nodes=2 --output={name}.out --wrap {shlex.quote(loop)}")
    assert submitted.rc == 0, submitted.stderr
    job = submitted.stdout.strip()
    take_a_step(cluster, name)
    return job


def take_a_step(cluster, name):
    cluster.as_alice(f"rm -f {name}.done; touch {name}.ask")
    wait_for(lambda: cluster.host("login").file(f"/shared/alice/{name}.done").exists)
