"""Hosts that cannot make a cluster are named before anything starts."""

from lab.images import chosen_base, ensure_image

INSTALL = "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends"


def test_all_that_is_wrong_is_named_at_once(bare):
    cluster = bare("lab")
    cluster.sh("n01", "useradd --system --uid 990 slurm")
    cluster.sh("n02", "useradd --system --uid 991 slurm; chmod g+w /etc")
    cluster.sh("n03", f"{INSTALL} faketime; mv /usr/bin/python3 /usr/bin/python3-real")
    wrapper = '#!/bin/sh\nexec faketime -f +1h python3-real "$@"'
    cluster.sh("n03", f"echo '{wrapper}' >/usr/bin/python3; chmod +x /usr/bin/python3")
    cluster.sh("n03", "systemctl stop dbus.socket dbus; rm -f /run/dbus/system_bus_socket")
    run = cluster.refused(slurm_cgroups=True)
    assert "has the UID 990 on n01; 991 on n02" in run
    assert "chmod go-w /etc" in run
    assert "n03: the clock is 3" in run
    assert "jobs cannot be confined" in run
    assert "slurm_cgroups: false" in run
    assert not any(cluster.host(name).exists("munged") for name in cluster.hosts)


def test_existing_account_sets_the_uid_for_all(bare):
    cluster = bare("lab")
    cluster.set_group("slurm_compute", {"n01": None})
    cluster.sh("n01", "useradd --system --uid 450 --user-group slurm")
    cluster.site()
    assert {cluster.sh(name, "id -u slurm") for name in ("ctl", "login", "n01")} == {"450"}


def test_hand_made_cluster_is_replaced_only_with_consent_and_keeps_its_key_and_job(bare):
    cluster = bare("single-host")
    cluster.lab.start({"solo": "solo"}, ensure_image(chosen_base(), installed=True))
    cgroups = "disabled" if cluster.sh("solo", "slurmd -V").split()[1] >= "24.05" else "cgroup/v1"
    cluster.sh(
        "solo",
        f"""install -d -o slurm /var/spool/slurmctld; echo CgroupPlugin={cgroups} >/etc/slurm/cgroup.conf
        printf '%s\\n' ClusterName=cluster SlurmctldHost=solo SlurmUser=slurm StateSaveLocation=/var/spool/slurmctld \\
            ProctrackType=proctrack/linuxproc SelectType=select/cons_tres "$(slurmd -C | head -1)" \\
            'PartitionName=batch Nodes=ALL Default=YES' >/etc/slurm/slurm.conf
        systemctl start munge slurmctld slurmd""",
    )
    key, job = cluster.sh("solo", "sha256sum /etc/munge/munge.key"), cluster.submit("--hold", "solo")
    assert "replace_config:solo" in cluster.refused()
    cluster.site(slurm_allow=["replace_config:solo"])
    assert cluster.sh("solo", "sha256sum /etc/munge/munge.key") == key
    assert cluster.sh("solo", "squeue --noheader --format=%i") == job
    assert cluster.host("solo").file("/var/lib/hpcops-slurm/original/etc/slurm/slurm.conf").contains("Boards=1")
