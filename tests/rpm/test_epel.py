import json
import os

from lab.hosts import Lab
from lab.rpm.images import ensure_rpm_image
from lab.shell import CHECKOUT, output

INSTALL = """
import json
from plugins.module_utils._install import install
wanted = {"components": ["munge", "slurmd", "pmix"], "extra": [], "versions": [None], "is_joining": False}
print(json.dumps([install(None, None, wanted, None) for _ in range(2)]))
"""


def test_with_no_repository_slurm_comes_from_epel_and_is_pinned():
    """The lab's EPEL has only empty packages, so this stops at the install."""
    lab = Lab(f"epel{os.getpid()}")
    lab.create()
    try:
        lab.start({"n01": "n01"}, ensure_rpm_image(), ["--volume", f"{CHECKOUT}:/src:ro"])
        inside = ["docker", "exec", "--workdir", "/src", lab.container("n01")]
        first, second = json.loads(output(*inside, "python3", "-B", "-c", INSTALL))
        assert (first, second) == (["munge", "pmix-devel", "slurm", "slurm-slurmd"], [])
        assert output(*inside, "grep", "exclude", "/etc/dnf/dnf.conf") == "excludepkgs=slurm,slurm-*"
    finally:
        lab.destroy()
