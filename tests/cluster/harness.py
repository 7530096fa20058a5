"""Drive a lab as an administrator and a user would."""

import json
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import testinfra
import yaml

from lab import playbooks
from lab.hosts import Lab, hostnames_in
from lab.images import chosen_base, ensure_image
from lab.shell import output

LIVE_FILES = "/etc/slurm /etc/munge /etc/systemd/system /etc/logrotate.d"


class Run:
    def __init__(self, rc, text):
        self.rc, self.output = rc, text
        recap = re.findall(r"^(\S+)\s+: ok=\d+\s+changed=(\d+)", self.output, re.MULTILINE)
        self.changed = {host for host, count in recap if count != "0"}

    def __contains__(self, text):
        return text in self.output

    def __repr__(self):
        return "\n".join(line for line in self.output.splitlines() if not re.match("PLAY|TASK|skipping|ok:|$", line))


class Cluster:
    """A lab, and a scratch copy of its inventory that tests may edit."""

    def __init__(self, name, inventory):
        self.lab, self._original = Lab(name), Path(inventory)
        self.inventory = self.lab.folder / "inventory" / self._original.name
        self.variables = {}

    def reset(self):
        """Go back to the inventory as it is in the checkout."""
        shutil.rmtree(self.inventory.parent, ignore_errors=True)
        shutil.copytree(self._original.parent, self.inventory.parent)
        self.variables = {}

    def up(self, installed=False):
        self.lab.up(hostnames_in(self._original), installed)
        self.reset()

    @property
    def hosts(self):
        return sorted(json.loads(self.lab.connections.read_text())["all"]["hosts"])

    def host(self, name):
        return testinfra.get_host("docker://" + self.lab.container(name))

    def sh(self, name, script):
        """Run a script as root, and return its output. It must succeed."""
        return self.host(name).check_output("bash -ec %s", script)

    def as_alice(self, script, name="login"):
        return self.host(name).run("timeout 120 su - alice -c %s", script)

    def set_group(self, group, hosts):
        """`hosts` maps each host to its variables."""
        inventory = yaml.safe_load(self.inventory.read_text())
        inventory[group] = {"hosts": hosts}
        self.inventory.write_text(yaml.safe_dump(inventory))

    def group_variable(self, name):
        return yaml.safe_load((self.inventory.parent / "group_vars" / "all.yml").read_text())[name]

    def reinstall(self, name, hostname=None, installed=False):
        self.lab.start({name: hostname or name}, ensure_image(chosen_base(), installed))

    def keep_name(self, name):
        """Docker forgets the name of a stopped host, and Slurm then spends ten seconds on each look-up."""
        address = json.loads(self.lab.connections.read_text())["all"]["hosts"][name]["ansible_host"]
        for other in self.hosts:
            self.sh(other, f"echo {address} {name} >>/etc/hosts")

    def power_off(self, name):
        output("docker", "stop", "--time", "0", self.lab.container(name))

    def power_on(self, name):
        output("docker", "start", self.lab.container(name))
        self.lab.wait_for_boot(name)
        self.lab.write_connections()

    def start(self, *arguments, playbook=playbooks.SITE, env=None, **variables):
        """Start a playbook, with `variables` over those in `self.variables`, over the inventory's."""
        extra = self.lab.folder / f"extra-{time.monotonic_ns()}.json"
        extra.write_text(json.dumps(self.variables | variables))
        argv = playbooks.command(self.lab, self.inventory, playbook, ["-e", f"@{extra}", "--timeout", "3", *arguments])
        return subprocess.Popen(
            argv,
            env=playbooks.environment() | {"PYTHONUNBUFFERED": "1"} | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def attempt(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            return self.finish(process)

    def finish(self, process):
        text = process.communicate(timeout=900)[0]
        run = Run(process.returncode, text)
        print(repr(run)[-20_000:])
        return run

    def site(self, *arguments, **options):
        run = self.attempt(*arguments, **options)
        assert run.rc == 0, run
        return run

    def refused(self, *arguments, hosts=None, **options):
        """Run what must be refused, and prove that no file changed and no daemon restarted."""
        before = self.fingerprint(hosts)
        run = self.attempt(*arguments, **options)
        assert run.rc != 0, run
        assert "Nothing was changed" in run
        assert self.fingerprint(hosts) == before
        return run

    def fingerprint(self, hosts=None):
        """Each host's config files, and the processes of its daemons."""
        script = f"find {LIVE_FILES} -type f -printf '%p %m %u %T@\\n' 2>/dev/null | sort"
        script += "; pgrep -x 'munged|slurmctld|slurmd' -P 1 || true"
        return {name: self.sh(name, script) for name in hosts or self.hosts}

    def submit(self, options, name="login"):
        """Start a long job of alice's, and return its ID."""
        submitted = self.as_alice(
            f"sbatch --parsable --output=/dev/null {options} --wrap {shlex.quote('sleep 9999')}", name
        )
        assert submitted.rc == 0, submitted.stderr
        return submitted.stdout.strip()

    def queue(self, name="ctl"):
        """Each job's state and start time, which a requeue would change."""
        rows = (line.split() for line in self.sh(name, "squeue --noheader --format='%i %T %S'").splitlines())
        return {job: (state, start if state == "RUNNING" else None) for job, state, start in rows}

    def node_states(self):
        return dict(line.split() for line in self.sh("ctl", "sinfo --noheader --Node --format='%N %T'").splitlines())


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.3)
    return result
