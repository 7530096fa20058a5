import hashlib
import json
import random
from pathlib import Path

import pytest

from plugins.module_utils._build.request import decode, encode
from plugins.plugin_utils._build_settings import read_build
from plugins.plugin_utils._input import Files
from plugins.plugin_utils._refusal import BadInput

SHA = "ab" * 32


def request(value, *folders):
    return read_build(value, Files(folders or [Path("/nowhere")], Path.read_bytes)).request


def test_no_settings_give_known_sources_and_every_feature_but_rsmi():
    found = request({})
    assert found == request(None)
    assert found.slurm.tarball.url.endswith(f"slurm-{found.slurm.version.replace('.', '-')}-1.tar.gz")
    assert len(found.slurm.tarball.sha256) == len(found.pmix.tarball.sha256) == 64
    assert " ".join(found.features) == "cgroup_v2 hwloc jwt lua mysql numa nvml pam pmix slurmrestd spank_lua yaml"
    assert list(found.gpu_files) == ["nvml"]


def test_a_version_with_a_checksum_comes_from_schedmd():
    tarball = request({"slurm": {"version": "23.11.10", "sha256": f"SHA256:{SHA.upper()} "}}).slurm.tarball
    assert (tarball.url, tarball.sha256) == ("https://download.schedmd.com/slurm/slurm-23.11.10.tar.bz2", SHA)


def test_a_token_in_a_url_stays_out_of_the_name():
    tarball = request({"slurm": {"url": "https://mirror.example/s.tar.bz2?token=x", "sha256": SHA}}).slurm.tarball
    assert tarball.name == "https://mirror.example/s.tar.bz2"
    assert tarball.url.endswith("?token=x")


def test_the_query_of_every_url_is_hidden():
    nvml = {"repository": "https://a.example/cuda?token=r", "gpg_key": "https://a.example/key?token=k"}
    value = {"slurm": {"url": "https://a.example/s.tar?token=s", "sha256": SHA}, "nvml": nvml}
    assert read_build(value, Files([], Path.read_bytes)).url_queries == ["?token=s", "?token=r", "?token=k"]


def test_other_spellings_mean_the_same():
    clean = {"slurm": {"version": "25.05.8"}, "features": {"cgroup_v2": False}, "release": "3", "jobs": 4}
    typed = {"Slurm": "25.05.8", "features": {"Cgroup_V2": "No"}, "release": 3, "jobs": "4", "container": None}
    assert request({**typed, "rpmbuild_options": "--with ucx"}) == request(
        {**clean, "rpmbuild_options": ["--with", "ucx"]}
    )


def test_files_are_found_in_the_first_folder_that_has_them(tmp_path):
    (tmp_path / "a.patch").write_text("a")
    settings = read_build({"patches": "a.patch"}, Files([Path("/nowhere"), tmp_path], Path.read_bytes))
    assert settings.local_files[hashlib.sha256(b"a").hexdigest()] == str(tmp_path / "a.patch")
    with pytest.raises(BadInput, match=r"slurm_build\.slurm\.sha256 .* the checksum of a\.patch is ca978112"):
        request({"slurm": {"path": "a.patch", "sha256": SHA}}, tmp_path)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("yes", "slurm_build is 'yes'; make it a mapping"),
        ({"feature": {}}, "slurm_build has no key 'feature'; did you mean features?"),
        ({"features": ["lua"]}, "slurm_build.features is ['lua']; make it a mapping"),
        ({"features": {"lua": "maybe"}}, "slurm_build.features.lua is 'maybe'; make it true or false"),
        ({"slurm": 24.11}, "slurm_build.slurm.version is the number 24.11"),
        ({"slurm": "24.11"}, "a whole version"),
        ({"slurm": "21.08.8"}, "22.05.0 or later"),
        ({"slurm": "24.05.1"}, "slurm_build.slurm lacks 'sha256'; add the checksum of https://download.schedmd"),
        ({"pmix": {"url": "https://a.example/p.tar"}}, "slurm_build.pmix lacks 'sha256'"),
        ({"pmix": {"url": "https://me:pw@a.example/p.tar", "sha256": SHA}}, "no password in it"),
        ({"pmix": {"sha256": "abc"}}, "the 64 digits"),
        ({"patches": ["x.patch"]}, "tried /nowhere/x.patch"),
        ({"nvml": {"cuda": 12.1}}, "slurm_build.nvml.cuda is the number 12.1"),
        ({"nvml": {"cuda": "12.4", "path": "/opt/cuda"}}, "remove it, or the other keys"),
        ({"rsmi": {"rocm": "6.2"}}, "until slurm_build.features.rsmi is true"),
        ({"release": "1-site"}, "slurm_build.release is '1-site'"),
        ({"container": {"engine": "lxc", "image": "x"}}, "make it docker, podman or apptainer"),
        ({"container": {"engine": "docker"}}, "slurm_build.container lacks 'image'"),
        ({"directory": "/my builds"}, "absolute path"),
        ({"packages": ["--nogpgcheck"]}, "slurm_build.packages[0] is '--nogpgcheck'"),
        ({"rpmbuild_options": ["--define 'a b"]}, "close the quote"),
        ({"jobs": 0}, "slurm_build.jobs is 0"),
    ],
)
def test_a_mistake_is_named(value, message):
    with pytest.raises(BadInput) as raised:
        request(value)
    assert message in str(raised.value)


def test_a_pasted_secret_is_not_shown():
    with pytest.raises(BadInput) as raised:
        request({"signing_key": "-----BEGIN PGP PRIVATE KEY BLOCK-----\nhush", "signing_passphrase": "hush\nhush"})
    assert "hush" not in str(raised.value)


def test_only_what_shapes_the_rpms_changes_the_keys():
    plain = request({})
    assert request({"jobs": 3, "directory": "/srv/b", "repositories": ["x"]}).key("el") == plain.key("el")
    assert plain.key("el 8") != plain.key("el 9")
    for change in ({"features": {"lua": False}}, {"release": 2}, {"slurm": "25.05.8"}, {"nvml": "12.4"}):
        assert request(change).key("el") != plain.key("el")
        assert request(change).pmix_key("el") == plain.pmix_key("el")
    assert request({"pmix": "4.2.9"}).pmix_key("el") != plain.pmix_key("el")


def test_any_value_is_refused_or_survives_the_trip_to_the_builder():
    chance = random.Random(3)
    keys = ["slurm", "pmix", "nvml", "features", "container", "version", "sha256", "url", "lua", "engine", "image"]
    keys += ["options", "release", "jobs", "cuda"]
    leaves = [None, True, 7, 1.5, "", "5.0.7", "12.4", "docker", SHA, "https://a.example/b", "--x y", "é", ["a"], [1]]

    def value(depth):
        if depth == 0 or (depth == 1 and chance.random() < 0.4):
            return chance.choice(leaves)
        return {chance.choice(keys): value(depth - 1) for _ in range(chance.randrange(3))}

    accepted = 0
    for _ in range(2000):
        try:
            found = request(value(2))
        except BadInput:
            continue
        accepted += 1
        assert decode(json.loads(json.dumps(encode(found)))) == found
        assert all(len(file.sha256) == 64 for file in found.files())
    assert 100 < accepted < 1900


@pytest.mark.parametrize(
    "value",
    [
        {"slurm": {"url": "https://me:hunter2@a.example/s.tar", "sha256": SHA}},
        {"slurm": {"url": "https://a.example/s.tar?token=hunter2"}},
        {"nvml": {"repository": "https://me:hunter2@a.example/cuda"}},
    ],
)
def test_a_refusal_shows_no_secret_of_a_url(value):
    with pytest.raises(BadInput) as refusal:
        request(value)
    assert "hunter2" not in str(refusal.value)
