"""Builds for Enterprise Linux on a machine that is none. RPM_ENGINES="docker podman apptainer" tries the others."""

import os
import shlex

import pytest

from lab.rpm.images import ensure_rpm_image

ENGINES = os.environ.get("RPM_ENGINES", "docker").split()


def test_another_system_needs_a_container(workstation):
    assert "Set slurm_build.container" in workstation.refusal("--check")


@pytest.mark.parametrize("engine", ENGINES)
def test_builds_in_a_container_whose_image_is_kept(workstation, engine):
    image = ensure_rpm_image() if engine == "docker" else f"docker-daemon:{ensure_rpm_image()}"
    options = shlex.split(os.environ.get(f"RPM_{engine.upper()}_OPTIONS", ""))
    # The label makes this test's prepared image its own.
    own = [] if engine == "apptainer" else [f"--label=test={workstation.directory}"]
    workstation.settings["container"] = {"engine": engine, "image": image, "options": [*options, *own]}
    try:
        workstation.build()
        workstation.build(release="7")
        assert "changed=0" in workstation.build(release="7")
        assert [build["image"] for build in workstation.manifest()["builds"]] == [image, image]
        assert workstation.manifest()["current"] == "24.11.90-7"
        assert workstation.run(f"cat {workstation.directory}/logs/* | grep -c '^\\$ dnf .* install .*rpm-build'") == "1"
    finally:
        if own:
            listing = f"{engine} images --quiet --filter label=test={workstation.directory}"
            workstation.run(f"{listing} | xargs --no-run-if-empty {engine} rmi")
