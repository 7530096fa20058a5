"""Runs in a container: start the real daemons on each set of files from stdin, and print what became of them.

The caller gives it private network, mount and host name spaces, so that several can run at once and none reaches out.
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

ETC = Path("/etc/slurm")
SPOOL = Path("/var/spool")
PATIENCE = 60


class Refused(Exception):
    pass


class Daemon:
    def __init__(self, *argv):
        self.name = argv[0]
        self.log = SPOOL / f"{self.name}.out"
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*argv, "-D", "-v"], stdout=log, stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def said(self, words):
        return words in self.log.read_text(errors="replace")

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            # Slurm waits a long time for a missing file before it gives up.
            stuck = self.said("cannot stat file") or self.said("Waiting for gres.conf file")
            if self.process.poll() is not None or stuck or time.monotonic() > deadline:
                lines = self.log.read_text(errors="replace").splitlines()
                faults = [line for line in lines if "error" in line or "fatal" in line]
                raise Refused("\n".join([f"{self.name} does not run:", *(faults or lines)[-4:]]))
            time.sleep(0.01)


def ask(*argv):
    return subprocess.run(argv, capture_output=True, text=True).stdout.strip()


def start(case):
    if "slurmdbd.conf" in case["files"]:
        (ETC / "slurmdbd.conf").chmod(0o600)
        with Daemon("slurmdbd") as slurmdbd:
            # With no database at hand, its first attempt to connect shows that the file was taken.
            slurmdbd.wait_until(lambda: slurmdbd.said("mysql_real_connect failed"))
        return
    with Daemon("slurmctld") as slurmctld:
        slurmctld.wait_until(lambda: slurmctld.said("Running as primary controller"))
        slurmctld.wait_until(lambda: "is UP" in ask("scontrol", "ping"))
        node = case.get("node")
        if node:
            with Daemon("slurmd", "-N", node) as slurmd:
                slurmd.wait_until(lambda: slurmd.said("slurmd started on"))
                slurmd.wait_until(lambda: "SlurmdStartTime=2" in ask("scontrol", "show", "node", node))
                if "INVALID_REG" in ask("scontrol", "show", "node", node):
                    raise Refused("the node is invalid: " + ask("sinfo", "-h", "-n", node, "-o", "%E"))


def judge(case):
    """Return "" if Slurm runs on the files, else its reason."""
    socket.sethostname("ctl")
    for folder in (ETC, SPOOL):
        for path in folder.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name, text in case["files"].items():
        (ETC / name).write_bytes(text.encode())
    try:
        start(case)
    except Refused as refusal:
        return str(refusal)
    return ""


if __name__ == "__main__":
    for folder in (ETC, SPOOL):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", folder], check=True)
    # Slurm resolves no address, not even a numeric one, on a host that has only 127.0.0.1.
    subprocess.run("ip link set lo up && ip address add 10.9.9.1/32 dev lo", shell=True, check=True)
    print(json.dumps([judge(case) for case in json.load(sys.stdin)]))
