import json
from dataclasses import replace

import pytest

from plugins.module_utils._layout import SLURM_CONF
from plugins.plugin_utils._discovery import Record
from plugins.plugin_utils._entries import entries_of
from plugins.plugin_utils._gpus.lines import accounted
from plugins.plugin_utils._model import check_offline
from plugins.plugin_utils._refusal import Refusal

from .world import PLUGINS, cluster_of, controller, settings_of, survey

GRES_CONF = "/etc/slurm/gres.conf"


def gpus(*devices, detector=None, **more):
    found = {"devices": list(devices), "detector": detector, "unusable": [], "unreadable": None, "has_conf": False}
    return found | more


def a100s(*minors, **more):
    return gpus(*(["nvidia", "nvidia_a100", f"/dev/nvidia{minor}"] for minor in minors), **more)


def deploy(settings=None, after=None, live=None, **found):
    """`after` is the cluster of an earlier run."""
    settings = settings or settings_of()
    surveys = {
        host.name: survey(host.name, member=bool(after), key=after and "key", gpus=found.get(host.name))
        for host in settings.having("compute")
    }
    if after:
        surveys["ctl"] = controller(json.loads(json.dumps(after.record.stored())), after.sources["slurm.conf"])
        surveys["ctl"]["memory"]["texts"] = dict(after.sources)
        surveys["ctl"]["controller"]["nodes"] = live
    return cluster_of(settings, **surveys)


def gres_conf(cluster):
    return (cluster.sources["gres.conf"] or "").splitlines()[1:]


def gres_of(cluster):
    lines = [line.split() for line in cluster.sources["slurm.conf"].splitlines() if line.startswith("NodeName")]
    return {line[0][9:]: word[5:] for line in lines for word in line if word.startswith("Gres=")}


def told(cluster):
    return "\n".join(cluster.warnings)


def live(cores_allocated, gpu_count):
    usage = [["batch"], "mixed", 8, cores_allocated, gpu_count, 0]
    return {"n1": {"state": "MIXED", "started": 1, "reason": "", "usage": usage}}


def test_mixed_fleet_is_folded_with_no_variables():
    mig = [["nvidia", "nvidia_a100_3g.20gb", f"/dev/nvidia1,/dev/c{n},/dev/c{n + 1}"] for n in (1, 3)]
    cluster = deploy(
        settings_of(groups={"slurm_compute": [f"n{n}" for n in range(1, 8)]}),
        n1=a100s(0, 1, detector="nvml"),
        n2=a100s(1, 0, detector="nvml"),
        n3=a100s(2, 3, 0, 1),
        n4=gpus(["amd", "gfx90a", "/dev/dri/renderD128"], ["amd", "gfx90a", "/dev/dri/renderD129"]),
        n5=gpus(*a100s(0)["devices"], *mig),
    )
    assert gres_conf(cluster) == [
        "NodeName=n[1-2] AutoDetect=nvml",
        "NodeName=n3 Name=gpu Type=nvidia_a100 File=/dev/nvidia2,/dev/nvidia3,/dev/nvidia0,/dev/nvidia1 "
        "Flags=nvidia_gpu_env",
        "NodeName=n4 Name=gpu Type=gfx90a File=/dev/dri/renderD[128-129] Flags=amd_gpu_env",
        "NodeName=n5 Name=gpu Type=nvidia_a100 File=/dev/nvidia0 Flags=nvidia_gpu_env",
        *(f"NodeName=n5 Name=gpu Type={name} MultipleFiles={files} Flags=nvidia_gpu_env" for _, name, files in mig),
    ]
    assert gres_of(cluster) == {
        "n[1-2]": "gpu:nvidia_a100:2",
        "n3": "gpu:nvidia_a100:4",
        "n4": "gpu:gfx90a:2",
        "n5": "gpu:nvidia_a100:1,gpu:nvidia_a100_3g.20gb:2",
    }
    assert "GresTypes=gpu\n" in cluster.sources["slurm.conf"]
    assert "AccountingStorageTRES" not in cluster.sources["slurm.conf"]
    assert "nvidia-smi" in cluster.sources["gpu_devices"]
    assert not cluster.warnings
    assert Record.of(json.loads(json.dumps(cluster.record.stored()))) == cluster.record


def test_cluster_without_gpus_is_as_it_was():
    cluster = deploy()
    assert "gpus" not in cluster.record.stored()
    assert (cluster.sources["gres.conf"], cluster.sources["gpu_devices"]) == (None, None)


@pytest.mark.parametrize(
    ("stated", "gres", "lines"),
    [
        ("gpu:2", "gpu:2", ["AutoDetect=nvml"]),
        ("gpu:A100:2", "gpu:A100:2", ["AutoDetect=nvml"]),
        ("gpu:big:2", "gpu:big:2", ["Name=gpu Type=big File=/dev/nvidia[0-1] Flags=nvidia_gpu_env"]),
        ("gpu:1", "gpu:1", ["Name=gpu File=/dev/nvidia0 Flags=nvidia_gpu_env"]),
        ("shard:8", "shard:8,gpu:nvidia_a100:2", ["AutoDetect=nvml"]),
        ("gpu:0", "gpu:0", []),
        (None, None, []),
    ],
)
def test_stated_gres_wins(stated, gres, lines):
    cluster = deploy(settings_of({"n1": {"slurm_node": {"gres": stated}}}), n1=a100s(0, 1, detector="nvml"))
    assert (gres_of(cluster).get("n1"), gres_conf(cluster)) == (gres, ["NodeName=n1 " + line for line in lines])


def test_stating_more_than_there_is_is_refused():
    with pytest.raises(Refusal, match=r"declares 4 gpu, but gres\.conf gives 2"):
        deploy(settings_of(slurm_nodes=[{"name": "n1", "Gres": "gpu:4"}]), n1=a100s(0, 1, detector="nvml"))


@pytest.mark.parametrize("keys", [{"Sockets": 1, "CoresPerSocket": 4}, {"State": "cloud"}])
def test_stated_layout_or_cloud_gets_device_files(keys):
    cluster = deploy(settings_of({"n1": {"slurm_node": keys}}), n1=a100s(0, detector="nvml"))
    assert "File=/dev/nvidia0" in gres_conf(cluster)[0]


def test_own_lines_win_for_their_nodes_only():
    own = [{"NodeName": "n1", "Name": "gpu", "File": "/dev/nvidia1"}]
    settings = settings_of(slurm_gres_config=own, slurm_nodes=[{"name": "n1", "Gres": "gpu:1"}])
    cluster = deploy(settings, n1=a100s(0, 1), n2=a100s(0, detector="nvidia"))
    assert gres_conf(cluster) == ["NodeName=n1 Name=gpu File=/dev/nvidia1", "NodeName=n2 AutoDetect=nvidia"]


def test_own_autodetect_needs_its_plugin_on_its_nodes_only():
    settings = settings_of(slurm_gres_config=[{"NodeName": "n1", "AutoDetect": "nvml"}])
    with pytest.raises(Refusal, match=r"^n1: .* names the plugin gpu_nvml"):
        deploy(settings, n1=a100s(0))
    cluster = cluster_of(settings, n1=survey("n1", plugins=[*PLUGINS, "gpu_nvml"], gpus=a100s(0, 1)))
    assert (gres_of(cluster), gres_conf(cluster)) == ({"n1": "gpu:2"}, ["NodeName=n1 AutoDetect=nvml"])


def test_switched_off():
    first = deploy(n1=a100s(0))
    cluster = deploy(settings_of(slurm_gpus="no"), first)
    assert (gres_of(cluster), gres_conf(cluster), cluster.warnings) == ({}, [], [])
    assert cluster.record == first.record


def test_known_node_gains_gpus_only_by_consent():
    before = deploy(n1=gpus(unusable=["2 of NVIDIA without a driver"]))
    assert "n1: has GPUs that cannot be used (2 of NVIDIA without a driver)" in told(before)
    cluster = deploy(None, before, n1=a100s(0, 1))
    assert (cluster.changes, cluster.record, cluster.lost_gpus) == ([], before.record, {})
    assert "n1: has GPUs that Slurm does not know (2 nvidia_a100)" in told(cluster)
    assert '"hardware:n1"' in told(cluster)
    taken = deploy(settings_of(slurm_allow=["hardware:n1"]), before, n1=a100s(0, 1))
    assert gres_of(taken) == {"n1": "gpu:nvidia_a100:2"}


def test_node_in_service_that_the_record_lacks_is_not_redefined():
    before = replace(deploy(), record=Record())
    assert not gres_of(deploy(None, before, live(1, 0), n1=a100s(0)))
    assert gres_of(deploy(None, before, live(1, 1), n1=a100s(0)))


@pytest.mark.parametrize(
    ("detector", "now", "lost"),
    [
        (None, a100s(0), "has lost GPUs (1 nvidia_a100)"),
        ("nvml", None, "has lost GPUs (2 nvidia_a100)"),
        (None, a100s(0, 2), "no longer has its GPUs at /dev/nvidia1"),
        ("nvml", a100s(0, 1), "no longer finds its GPUs with AutoDetect=nvml"),
        ("nvml", a100s(0, 2, detector="nvml"), None),
        ("nvidia", a100s(0, 1, detector="nvml"), None),
        (None, a100s(1, 0, detector="nvml"), None),
    ],
)
def test_loss_is_reported_and_changes_nothing(detector, now, lost):
    before = deploy(n1=a100s(0, 1, detector=detector))
    cluster = deploy(None, before, n1=now)
    assert (cluster.sources, cluster.record) == (before.sources, before.record)
    assert cluster.lost_gpus.get("n1") == lost
    assert f"n1: {lost}." in cluster.warnings if lost else not cluster.warnings


def test_consent_takes_a_loss_but_not_a_driver_that_is_silent():
    before, consent = deploy(n1=a100s(0, 1)), settings_of(slurm_allow=["hardware:n1"])
    assert gres_of(deploy(consent, before, n1=a100s(1))) == {"n1": "gpu:nvidia_a100:1"}
    silent = deploy(consent, before, n1=gpus(unreadable="no answer"))
    assert silent.sources == before.sources
    assert "could not be read" in told(silent)


def test_change_waits_for_the_jobs_of_a_node_that_lost_a_gpu():
    before, change = deploy(n1=a100s(0, 1)), settings_of(slurm_config={"MinJobAge": 77})
    with pytest.raises(Refusal, match=r"n1: it has lost GPUs .* and runs jobs"):
        deploy(change, before, live(1, 2), n1=a100s(0))
    assert deploy(change, before, live(0, 2), n1=a100s(0)).changes
    assert not deploy(None, before, live(1, 2), n1=a100s(0)).changes


def test_change_waits_for_the_jobs_of_a_node_whose_driver_hangs():
    before, change = deploy(n1=a100s(0, detector="nvml")), settings_of(slurm_config={"MinJobAge": 77})
    with pytest.raises(Refusal, match="n1: it has a GPU driver that does not answer and runs jobs"):
        deploy(change, before, live(1, 1), n1=gpus(unreadable="no answer"))


def test_gres_conf_that_a_site_wrote_is_not_replaced_unasked():
    with pytest.raises(Refusal, match="replace_config:n1"):
        deploy(n1=a100s(0, has_conf=True), n2=a100s(0))
    manifest = {"files": {GRES_CONF: "ours", SLURM_CONF: "ours"}, "services": [], "pending": {}}
    assert gres_conf(cluster_of(n1=survey("n1", gpus=a100s(0, has_conf=True), manifest=manifest)))


def test_offline_check_trusts_a_stated_gres():
    assert not check_offline(settings_of(slurm_nodes=[{"name": "n[1-2]", "Gres": "gpu:a:2,gpu:b:1"}]))


def test_tres_join_the_stated_ones_where_there_is_a_database():
    def tres(**variables):
        settings = settings_of(groups={"slurm_database": ["ctl"]}, **variables)
        nodes = {"n1": entries_of({"Gres": "gpu:b:1,gpu:a:2(S:0,1),shard:4"}, ""), "n2": {}}
        found = accounted(settings, nodes, {key: entry for key, entry in settings.config.single.items() if entry})
        return found["accountingstoragetres"].value if found else None

    assert tres() == "gres/gpu,gres/gpu:a,gres/gpu:b"
    assert tres(slurm_config={"AccountingStorageTRES": "ic/ofed,gres/gpu"}) == "ic/ofed,gres/gpu,gres/gpu:a,gres/gpu:b"
    assert tres(slurm_config={"AccountingStorageTRES": None}) is tres(slurm_gpus=False) is None
