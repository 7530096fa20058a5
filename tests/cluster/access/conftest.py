"""A cluster with no slurm_ssh_adopt yet. The tests follow one another."""

from pathlib import Path

import pytest

from tests.cluster.harness import Cluster
from tests.unit.module_utils.access.stacks import EL

INVENTORY = Path(__file__).with_name("inventory") / "hosts.yml"


def prepare(cluster):
    """n02 gets a PAM stack in the shape of Enterprise Linux's, with links to the files of authselect."""
    cluster.sh(
        "ctl", "install -d -m 0700 -o alice ~alice/.ssh; install -o alice /root/.ssh/authorized_keys ~alice/.ssh"
    )
    cluster.sh("n02", "mkdir /etc/authselect; ln -s /etc/authselect/{password-auth,postlogin} /etc/pam.d/")
    for name, text in EL.items():
        cluster.sh("n02", f"cat >/etc/pam.d/{name} <<'END'\n{text}END")
    # The tests fail logins on purpose, and OpenSSH 9.8 and later then shut this machine out for a while.
    lenient = "echo PerSourcePenalties no >/etc/ssh/sshd_config.d/lenient.conf; systemctl restart ssh"
    for name in ("n01", "n02"):
        cluster.sh(name, f"if sshd -T | grep ^persourcepenalties; then {lenient}; fi")
    cluster.site()


@pytest.fixture(scope="package")
def cluster():
    deployed = Cluster("access", INVENTORY)
    try:
        deployed.up(installed=True)
        prepare(deployed)
        yield deployed
    finally:
        deployed.lab.destroy()
