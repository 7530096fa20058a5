"""Inventories of other shapes than the lab's."""


def test_single_host_from_an_ordinary_account(bare):
    cluster = bare("single-host")
    cluster.variables["ansible_user"] = "operator1"
    cluster.sh("solo", "echo 'Defaults umask=0077' >/etc/sudoers.d/umask")
    assert "Slurm is not installed yet" in cluster.site("--check", "--diff")
    assert not cluster.host("solo").exists("sinfo")
    cluster.site()
    assert cluster.as_alice("srun hostname", "solo").stdout == "solo\n"
    assert not cluster.site().changed
    cluster.site(slurm_nodes=[{"name": "solo", "RealMemory": 1000}])
    assert cluster.as_alice("srun hostname", "solo").stdout == "solo\n"


def test_names_that_differ_and_slurm_as_root(bare):
    cluster = bare("aliases")
    cluster.power_off("rack7-slot2")
    assert "Never seen, so left out of slurm.conf: c002" in cluster.site()
    assert cluster.sh("head", "sinfo --noheader --format='%P %N'").splitlines() == ["batch* c[001,003]", "big c003"]

    cluster.power_on("rack7-slot2")
    cluster.site()
    names = cluster.as_alice("srun -N3 sh -c 'echo $SLURMD_NODENAME=$(hostname)'", "head").stdout
    assert sorted(names.split()) == ["c001=c001", "c002=vm-12", "c003=vm-13"]
    assert cluster.sh("head", "ps -o user= -p $(systemctl show -p MainPID --value slurmctld)") == "root"
    assert not cluster.site().changed
