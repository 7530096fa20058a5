"""The only controller is replaced by another host that sees the same state."""


def test_old_one_must_be_gone_and_the_queue_moves_over(cluster, tmp_path):
    for group, hosts in {"slurm_controller": {"ctl": {}}, "slurm_database": {}, "slurm_rest": {}}.items():
        cluster.set_group(group, hosts)
    cluster.variables = {
        "slurm_config": {"StateSaveLocation": "/shared/state"},
        "slurm_configless": False,
        "slurm_mariadb_config": {},
        "slurm_accounting": {},
        "slurm_backup": {"folder": str(tmp_path)},
    }
    cluster.site()
    job = cluster.submit("--hold")
    cluster.site(playbook="hpcops.slurm.backup")
    cluster.set_group("slurm_controller", {"ctl2": {}})
    assert "old_controller:ctl" in cluster.refused()
    assert "old_controller:ctl" in cluster.refused(playbook="hpcops.slurm.restore")

    cluster.sh("ctl", "systemctl disable --now slurmctld")
    cluster.site(slurm_allow=["old_controller:ctl", "change:SlurmctldHost=ctl2"])
    assert list(cluster.queue("login")) == [job]
    assert cluster.as_alice("srun --nodelist=n01 hostname").stdout == "n01\n"
