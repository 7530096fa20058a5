"""Packages from a signed repository that the user names."""

import subprocess

from lab.shell import output


def gpg(home, *arguments):
    return output("gpg", "--homedir", str(home), "--batch", "--passphrase", "", *arguments)


def test_signed_repository_and_version(bare, tmp_path):
    cluster = bare("single-host")
    container, folder = cluster.lab.container("solo"), tmp_path / "index"
    folder.mkdir()
    output("docker", "cp", f"{container}:/srv/packages/Packages", str(folder))
    (tmp_path / "Release").write_text(output("apt-ftparchive", "release", str(folder)) + "\n")
    for name in ("right", "wrong"):
        gpg(tmp_path, "--quick-generate-key", name, "ed25519", "sign")
        (cluster.inventory.parent / f"{name}.asc").write_text(gpg(tmp_path, "--armor", "--export", name))
    gpg(
        tmp_path,
        "--local-user",
        "right",
        "--output",
        str(folder / "InRelease"),
        "--clearsign",
        str(tmp_path / "Release"),
    )
    subprocess.run(["gpgconf", "--homedir", tmp_path, "--kill", "all"], check=True)
    output("docker", "cp", str(folder / "InRelease"), f"{container}:/srv/packages/")
    cluster.sh("solo", "rm /etc/apt/sources.list")

    run = cluster.attempt(slurm_repository={"url": "file:///srv/packages", "gpg_key": "wrong.asc"})
    assert run.rc != 0
    assert "not signed" in run

    cluster.variables["slurm_repository"] = {"url": "file:///srv/packages", "gpg_key": "right.asc"}
    assert "No repository offers Slurm 25.05" in cluster.attempt(slurm_version="25.05")
    assert not cluster.host("solo").exists("sinfo")

    cluster.site(slurm_extra_packages=["libpmi2-0"])
    assert "libpmi2.so" in cluster.sh("solo", "ldconfig -p")
    assert cluster.as_alice("srun hostname", "solo").stdout == "solo\n"
    assert not cluster.site().changed
    assert "never changes an installed Slurm" in cluster.refused(slurm_version="25.05")
