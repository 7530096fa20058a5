"""A running firewalld, which filters in each container's own network namespace."""

from concurrent.futures import ThreadPoolExecutor

import pytest

START = """
command -v firewall-cmd || apt-get install --yes --no-install-recommends firewalld
systemctl start firewalld
timeout 30 sh -c 'until firewall-cmd --state; do sleep 0.3; done'
"""
# The controller, where users submit, faces the world by another interface in the default zone.
TWO_ZONES = """
firewall-cmd --zone=internal --add-interface=eth0
firewall-cmd --permanent --zone=internal --add-port=6817/tcp
ip link add world type veth peer name outside
ip address add 192.0.2.1/24 dev world
"""
SRUN = "61000-65000"


@pytest.fixture
def walled(cluster):
    with ThreadPoolExecutor() as pool:
        list(pool.map(cluster.sh, ("ctl", "n01"), (START + TWO_ZONES, START)))
    yield cluster
    cluster.sh("ctl", "systemctl stop firewalld; ip link delete world")
    cluster.sh("n01", "systemctl stop firewalld")


def ports(cluster, host, zone):
    """The zone's ports, which must be the same now and after a boot."""
    script = f"firewall-cmd --zone={zone} --list-ports; firewall-cmd --permanent --zone={zone} --list-ports"
    now, kept = (cluster.sh(host, script) + "\n").split("\n")[:2]
    assert now == kept
    return now.replace("/tcp", "").split()


def test_ports_open_where_the_cluster_arrives_and_follow_it(walled):
    assert walled.host("ctl").run("timeout 5 bash -c ': </dev/tcp/n01/6818'").rc != 0
    assert "SrunPortRange: (unset) -> " + SRUN in walled.site()
    assert ports(walled, "ctl", "internal") == ["6817", SRUN]
    assert ports(walled, "ctl", "public") == []
    assert ports(walled, "n01", "public") == ["6818", SRUN]
    # If slurmctld has run into the wall, it tries again only after 100 s, unless the node registers.
    walled.sh("n01", "systemctl restart slurmd")
    assert walled.as_alice("srun --nodelist=n01 hostname", "ctl").stdout == "n01\n"

    # This is for the runtime only, so a reload would undo it.
    network = walled.sh("ctl", "ip route show dev eth0 scope link").split()[0]
    walled.sh("ctl", f"firewall-cmd --zone=work --add-source={network}")
    assert walled.site(slurm_firewall="{{ 'work' if inventory_hostname == 'ctl' else true }}").changed == {"ctl"}
    assert ports(walled, "ctl", "work") == ["6817", SRUN]
    # This one was there before, and is not ours to close.
    assert ports(walled, "ctl", "internal") == ["6817"]
    assert walled.sh("ctl", "firewall-cmd --zone=work --list-sources") == network
