import calendar
import random

import pytest

from plugins.module_utils._build import features, specs
from plugins.module_utils._build.dependencies import Platform, gpu_kit
from plugins.module_utils._build.logs import telling_lines
from plugins.module_utils._build.pipeline import stamp
from plugins.module_utils._build.request import GpuFiles
from plugins.module_utils._commands import HostError

SPEC = """\
Version:\t24.11.5
Release:\t%{rel}%{?dist}
Source:\t\t%{slurm_source_dir}.tar.bz2
BuildRequires: mariadb-devel >= 5.0.0
%package slurmctld
%package slurmdbd
%package slurmd
%setup -n %{slurm_source_dir}
%configure \\
%files slurmdbd
%{_libdir}/slurm/accounting_storage_mysql.so
"""
NOON = calendar.timegm((2026, 12, 31, 12, 0, 30))


def test_the_spec_gets_the_release_and_the_exact_pmix():
    edited = specs.for_slurm(SPEC, "7", "5.0.7-3", mysql=True)
    assert "Release: 7%{?dist}\n" in edited
    assert "slurm_source_dir" not in edited
    for daemon in ("slurmctld", "slurmd"):
        assert f"%package {daemon}\nRequires: pmix = 5.0.7-3%{{?dist}}\n" in edited
    assert "%package slurmdbd\n%package" in edited
    assert "mariadb-devel" in edited


def test_switched_off_features_leave_the_spec():
    edited = specs.for_slurm(SPEC, "7", None, mysql=False)
    assert not [word for word in ("mariadb", "mysql", "pmix") if word in edited]


def test_an_unfamiliar_spec_is_refused():
    with pytest.raises(HostError, match="no line that matches"):
        specs.for_slurm(SPEC.replace("%setup", "%autosetup"), "7", None, mysql=True)


@pytest.mark.parametrize(
    ("taken", "expected"),
    [([], "202612311200"), (["7", "202612311159"], "202612311200"), (["202612312359"], "202701010000")],
)
def test_stamp(taken, expected):
    assert stamp(NOON, taken) == expected


def test_stamps_grow_whatever_the_clock_does():
    chance, taken = random.Random(1), []
    for _ in range(200):
        taken.append(stamp(NOON + chance.randrange(-9000, 9000), taken))
    assert taken == sorted(set(taken))


def test_each_feature_that_is_left_out_is_named_with_its_dependency():
    listing = "/usr/lib64/slurm/auth_munge.so\n/usr/lib64/slurm/serializer_json.so\nlibhwloc.so.15()(64bit)\n"
    listing += "/usr/share/man/man8/slurmrestd.8.gz\n/usr/lib64/slurm/job_submit_lua.so.txt\n"
    assert features.missing_from(listing, ["hwloc", "lua", "slurmrestd"]) == [
        "lua: no job_submit_lua.so; it needs lua-devel",
        "slurmrestd: no sbin/slurmrestd; it needs http-parser-devel",
    ]


def test_nvidia_calls_arm_sbsa():
    kit = gpu_kit("nvml", GpuFiles("12.4"), Platform("8", "aarch64"))
    assert kit.package == "cuda-nvml-devel-12-4"
    assert kit.gpg_key.endswith("/cuda/repos/rhel8/sbsa/D42D0685.pub")
    assert kit.root == "/usr/local/cuda-12.4/targets/sbsa-linux"


def test_the_first_errors_are_picked_from_any_amount_of_noise():
    chance = random.Random(2)
    noise = ["gcc -Werror=format -c error.c", "checking for strerror... yes", "a.c:1: warning: unused 'error'"]
    errors = ["a.c:3:1: error: expected ';'", "make[2]: *** [Makefile:9: a.lo] Error 1", "configure: error: no hwloc"]
    for _ in range(50):
        log = [line for error in errors for line in [*chance.choices(noise, k=chance.randrange(300)), error]]
        assert telling_lines(log) == errors
    assert telling_lines(map(str, range(100))) == list(map(str, range(92, 100)))
