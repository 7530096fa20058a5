"""What GPU drivers show in /proc, /sys and /dev, written from the vendors' documents. None of it is a recording."""

A100 = "NVIDIA A100-SXM4-40GB"
PCI = "/sys/bus/pci/devices"


def pci(bus, vendor, kind, near="0-3"):
    values = {"vendor": vendor, "class": kind, "local_cpulist": near, "config": "\x02" * 64}
    return {f"{PCI}/{bus}/{name}": value + "\n" for name, value in values.items()}


def sockets(*cpu_ranges):
    return {
        f"/sys/devices/system/cpu/cpu{cpu}/topology/core_siblings_list": f"{cpus[0]}-{cpus[-1]}\n"
        for cpus in cpu_ranges
        for cpu in cpus
    }


def nvidia_bus(position):
    return f"0000:{0x17 + 0x20 * position:02x}:00.0"


def nvidia(minors, model=A100, near="0-3", excluded=()):
    """Path -> text; None for a device file, and "-> NAME" for a link. The minors are in the order of the bus."""
    files = {}
    for position, minor in enumerate(minors):
        bus = nvidia_bus(position)
        files |= pci(bus, "0x10de", "0x030200", near) | {
            f"{PCI}/{bus}/driver": "-> nvidia",
            f"/dev/nvidia{minor}": None,
        }
        files[f"/sys/bus/pci/drivers/nvidia/{bus}/local_cpulist"] = near + "\n"
        files[f"/proc/driver/nvidia/gpus/{bus}/information"] = (
            f"Model: \t\t {model}\nIRQ:   \t\t {90 + minor}\nGPU UUID: \t GPU-0000000{minor}-0000\nBus Type: \t PCIe\n"
            f"Bus Location: \t {bus}\nDevice Minor: \t {minor}\n"
            f"GPU Excluded:\t {'Yes' if minor in excluded else 'No'}\n"
        )
    return files


def mig(minor, gpu_instances):
    files = {}
    for instance in gpu_instances:
        folder, number = f"/proc/driver/nvidia/capabilities/gpu{minor}/mig/gi{instance}", 3 + 135 * minor + 9 * instance
        for path, capability in ((folder, number), (folder + "/ci0", number + 1)):
            files[path + "/access"] = f"DeviceFileMinor: {capability}\nDeviceFileMode: 292\nDeviceFileModify: 1\n"
            files[f"/dev/nvidia-caps/nvidia-cap{capability}"] = None
    return files


def compute_instances(index, profiles):
    """The answer of `nvidia-smi mig -lci`, for GPU instance -> profile."""
    rule = "+" + "-" * 68 + "+\n"
    head = (
        "| Compute instances:                                                 |\n"
        "| GPU     GPU       Name             Profile   Instance   Placement  |\n"
        "|       Instance                       ID        ID       Start:Size |\n"
        "|         ID                                                         |\n"
    )
    rows = (
        f"| {index:3}     {instance:2}       MIG {profile:<16} 2         0          0:3     |\n{rule}"
        for instance, profile in profiles.items()
    )
    return f"{rule}{head}|{'=' * 68}|\n{''.join(rows)}"


def amd(node, target=90010, name="", voltage="vddgfx", card=None, partition=0):
    """One node of the compute topology, after that of the CPU."""
    topology, slot = "/sys/class/kfd/kfd/topology/nodes", 0xC0 + (node if card is None else card)
    bus = f"0000:{slot:02x}:00.0"
    return pci(bus, "0x1002", "0x038000") | {
        f"{topology}/0/properties": "cpu_cores_count 4\nsimd_count 0\nvendor_id 0\ndrm_render_minor 0\n",
        f"{topology}/{node}/properties": (
            f"cpu_cores_count 0\nsimd_count 416\ngfx_target_version {target}\nvendor_id 4098\ndevice_id 29711\n"
            f"location_id {slot << 8 | partition}\ndomain 0\ndrm_render_minor {127 + node}\n"
        ),
        f"{PCI}/{bus}/driver": "-> amdgpu",
        f"{PCI}/{bus}/product_name": name + "\n",
        f"{PCI}/{bus}/hwmon/hwmon{node}/in1_label": voltage + "\n",
        f"/dev/dri/renderD{127 + node}": None,
    }
