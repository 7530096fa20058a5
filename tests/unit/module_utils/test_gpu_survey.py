import random
import re
import shutil
import time

import pytest

from plugins.module_utils import _commands, _hardware
from plugins.module_utils._gpus import nvidia as nvidia_module
from plugins.module_utils._gpus.devices import type_of
from plugins.module_utils._gpus.survey import survey_gpus
from tests.gpu_files import PCI, amd, compute_instances, mig, nvidia, nvidia_bus, pci, sockets

A100 = "nvidia_a100-sxm4-40gb"


class Node:
    def __init__(self, root):
        self.root = root

    def put(self, files):
        for path, text in files.items():
            place = self.root / path[1:]
            place.parent.mkdir(parents=True, exist_ok=True)
            place.unlink(missing_ok=True)
            if (text or "").startswith("-> "):
                place.symlink_to(text[3:])
            else:
                place.write_text(text or "", encoding="latin-1")
        return self

    def command(self, name, script):
        self.put({"/bin/" + name: f'#!/bin/sh\necho {name} "$@" >>{self.root}/calls\n{script}\n'})
        (self.root / "bin" / name).chmod(0o755)

    @property
    def calls(self):
        return (self.root / "calls").read_text().splitlines() if (self.root / "calls").exists() else []

    def survey(self, plugins=(), version=None):
        _hardware.slurmd_view.cache_clear()
        return survey_gpus(list(plugins), version, str(self.root))

    def detector(self, found, plugins=("gpu_nvml", "gpu_nvidia", "gpu_rsmi")):
        self.command("slurmd", f"echo 'Found {found} (Substring of gpu name may be used instead)'")
        return self.survey(plugins, "24.11.5-4")["detector"]


@pytest.fixture
def node(tmp_path, monkeypatch):
    monkeypatch.setattr(_commands, "_SYSTEM_PATH", str(tmp_path / "bin"))
    made = Node(tmp_path).put(sockets(range(4), range(4, 8)))
    for name in ("nvidia-smi", "nvidia-modprobe", "slurmd"):
        made.command(name, "exit 9")
    return made


def test_node_without_gpus_runs_no_command(node):
    node.put(pci("0000:02:00.0", "0x1a03", "0x030000") | pci("0000:03:00.0", "0x1002", "0x030000"))
    node.put(pci("0000:04:00.0", "0x10de", "0x068000"))
    assert node.survey(version="24.11.5") is None
    assert not node.calls


def test_nvidia_gpus_come_from_proc_in_the_order_of_the_bus(node):
    found = node.put(nvidia([2, 3, 0, 1], excluded=[3])).survey()
    assert found["devices"] == [["nvidia", A100, f"/dev/nvidia{minor}"] for minor in (2, 0, 1)]
    assert not node.calls


def test_first_use_makes_device_files_and_names_the_model(node):
    node.put(nvidia([0], "Unknown"))
    (node.root / "dev/nvidia0").unlink()
    node.command("nvidia-smi", f"touch {node.root}/dev/nvidia0; echo 'GPU 0: NVIDIA H200 (UUID: GPU-0)'")
    assert node.survey()["devices"] == [["nvidia", "nvidia_h200", "/dev/nvidia0"]]


def test_driver_that_is_installed_but_not_loaded(node, tmp_path_factory):
    loaded = Node(tmp_path_factory.mktemp("loaded")).put(nvidia([0]))
    node.put(pci(nvidia_bus(0), "0x10de", "0x030200")).command("nvidia-smi", f"cp -a {loaded.root}/. {node.root}")
    found = node.survey()
    assert (len(found["devices"]), found["unusable"]) == (1, [])


@pytest.mark.parametrize(("driver", "is_told"), [(None, True), ("nouveau", True), ("vfio-pci", False)])
def test_gpu_without_its_driver(node, driver, is_told):
    node.put(pci(nvidia_bus(0), "0x10de", "0x030200"))
    node.put({f"{PCI}/{nvidia_bus(0)}/driver": "-> " + driver} if driver else {})
    assert (node.survey() or {}).get("unusable") == (["1 of NVIDIA without a driver"] if is_told else None)


def test_gpu_off_the_bus_or_without_a_file_is_not_offered(node):
    node.put(nvidia([0, 1, 2]) | {f"{PCI}/{nvidia_bus(1)}/config": "\xff" * 64})
    (node.root / "dev/nvidia2").unlink()
    found = node.survey()
    assert (found["devices"], found["unusable"]) == ([["nvidia", A100, "/dev/nvidia0"]], ["1 without a device file"])


def test_mig_instances(node):
    node.put(nvidia([1, 0]) | mig(0, [2, 13]))
    shutil.rmtree(node.root / "dev/nvidia-caps")
    caps = f"{node.root}/dev/nvidia-caps"
    node.command("nvidia-modprobe", f"mkdir -p {caps}; touch {caps}/nvidia-cap$(sed -n 's/.*Minor: //p' $2)")
    node.command("nvidia-smi", f"cat <<E\n{compute_instances(1, {13: '1g.5gb+me', 2: '3g.20gb'})}E")
    cap = "/dev/nvidia-caps/nvidia-cap"
    assert node.survey()["devices"] == [
        ["nvidia", A100, "/dev/nvidia1"],
        ["nvidia", "nvidia_a100_3g.20gb", f"/dev/nvidia0,{cap}21,{cap}22"],
        ["nvidia", "nvidia_a100_1g.5gb+me", f"/dev/nvidia0,{cap}120,{cap}121"],
    ]
    ours = f"gpu:{A100}:1,gpu:nvidia_a100_3g.20gb:1,gpu:nvidia_a100_1g.5gb+me:1"
    assert node.detector(ours + " with Autodetect=nvml") == "nvml"
    assert node.detector(f"gpu:{A100}:2 with Autodetect=nvidia") is None


def test_nvidia_smi_that_fails_or_hangs_is_not_taken_for_no_gpus(node, monkeypatch):
    node.put(nvidia([0]) | mig(0, [1]))
    assert "does not list the MIG instances" in node.survey()["unreadable"]
    monkeypatch.setattr(nvidia_module, "SECONDS", 1)
    node.command("nvidia-smi", "exec sleep 60")
    started = time.monotonic()
    assert "did not answer" in node.survey()["unreadable"]
    assert time.monotonic() - started < 30


def test_amd_gpus_and_partitions_but_not_integrated_graphics(node):
    node.put(amd(1, 110003, voltage="vddnb") | amd(2) | amd(10, 90402, "AMD Instinct MI300A", "vddnb"))
    node.put(amd(11, 90402, "AMD Instinct MI300A", "vddnb", card=10, partition=1))
    assert node.survey()["devices"] == [
        ["amd", "gfx90a", "/dev/dri/renderD129"],
        ["amd", "amd_instinct_mi300a", "/dev/dri/renderD137"],
        ["amd", "amd_instinct_mi300a", "/dev/dri/renderD138"],
    ]
    assert not node.calls


def test_integrated_graphics_alone_is_no_gpu(node):
    assert node.put(amd(1, 100306, voltage="vddnb")).survey() is None


def test_autodetect_needs_the_plugin_and_the_same_devices(node):
    node.put(nvidia([0, 1]))
    assert node.detector(f"gpu:{A100}:2 with Autodetect=nvml") == "nvml"
    assert node.detector(f"gpu:{A100}:2 with Autodetect=nvidia") == "nvidia"
    assert node.detector(f"gpu:{A100}:2 with Autodetect=nvml", ["gpu_nvidia"]) is None
    assert node.detector(f"gpu:{A100}:1 with Autodetect=nvml") is None
    assert node.detector("gpu:unknown:2 with Autodetect=nvidia") is None


def test_autodetect_is_left_out_where_it_would_misnumber_or_invalidate(node):
    assert node.put(nvidia([1, 0])).detector(f"gpu:{A100}:2 with Autodetect=nvidia") is None
    assert node.put(nvidia([0, 1], near="0-1")).detector(f"gpu:{A100}:2 with Autodetect=nvml") is None
    assert node.put(nvidia([0, 1], near="0-7")).detector(f"gpu:{A100}:2 with Autodetect=nvml") == "nvml"


def test_rsmi_only_if_its_name_holds_ours(node):
    node.put(amd(1, name="Instinct MI210"))
    assert node.detector("gpu:aldebaran/mi200_[instinct_mi210]:1 with Autodetect=rsmi") == "rsmi"
    assert node.detector("gpu:0x740f:1 with Autodetect=rsmi") is None


def test_older_slurm_without_the_plugin_gets_device_files(node):
    assert node.put(nvidia([0])).survey(["gpu_generic"], "22.05.8")["detector"] is None


def test_type_is_a_safe_part_of_slurms_name():
    chance = random.Random(1)
    for _ in range(500):
        model = "".join(chance.choices("AbZ09 -_.+/[](),:#=\"'", k=chance.randint(0, 20)))
        assert type_of(model) in model.lower().replace(" ", "_")
        assert re.fullmatch(r"[a-z0-9_.+-]*", type_of(model))
