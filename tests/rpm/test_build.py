"""The build playbook with real rpm, dnf and gpg, on miniature sources."""

import os
import re
import signal
import subprocess
import time

from lab.rpm import miniature
from lab.shell import tool

PATCH = "--- a/behaviour\n+++ b/behaviour\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def built_file(builder, name):
    current = builder.manifest()["current"]
    return builder.run(f"rpm2cpio {builder.repository}/Packages/slurm-{current}.* | cpio -i --to-stdout '*/{name}'")


def read_until(process, text):
    for line in process.stdout:
        if text in line:
            return
    raise AssertionError(f"the playbook ended without saying {text!r}")


def test_builds_once_and_keeps_earlier_builds(builder):
    assert "would be built" in builder.build("--check")
    builder.run(f"test ! -e {builder.directory}")

    assert "changed=1" in builder.build()
    (first,) = builder.manifest()["builds"]
    assert re.fullmatch(r"24\.11\.90-20\d{10}", first["slurm"])
    assert built_file(builder, "user") == "slurm-build"
    assert builder.run("rpm -q pmix slurm || true").count("is not installed") == 2
    contents = builder.contents()
    assert "changed=0" in builder.build()
    assert builder.contents() == contents

    output = builder.build(configure_options=["'--with-note=a b $HOME 100%{dist}'"])
    second = builder.manifest()["builds"][1]
    assert "compiling PMIx" not in output
    assert second["pmix"] == first["pmix"]
    assert second["slurm"] > first["slurm"]
    assert "--with-note=a b $HOME 100%{dist}" in built_file(builder, "options").splitlines()
    offered = builder.run(
        f"dnf -qy --repo=built --repofrompath=built,{builder.repository} --setopt=built.repo_gpgcheck=1 "
        f"--setopt=built.gpgkey=file://{builder.repository}/RPM-GPG-KEY-slurm repoquery --qf '%{{evr}}' slurm"
    )
    assert offered.split() == [first["slurm"] + ".el9", second["slurm"] + ".el9"]

    assert "compiling" not in builder.build()
    assert builder.manifest()["current"] == first["slurm"]

    builder.run(f"echo >>{builder.repository}/Packages/slurm-slurmd-{first['slurm']}.el9.*.rpm")
    assert re.search(r"slurm-slurmd-\S+ has been altered", builder.refusal())


def test_bad_inputs_are_refused_before_any_compile(builder):
    (builder.folder / "stale.patch").write_text(PATCH.format(old="something else", new="true"))
    real = builder.run("sha256sum /srv/sources/slurm.tar.bz2").split()[0]
    (builder.folder / "cut.asc").write_text("-----BEGIN PGP PRIVATE KEY BLOCK-----\n\nlQcYBGVa\n")
    cases = [
        ({"slurm": {"url": "file:///srv/sources/slurm.tar.bz2", "sha256": "0" * 64}}, f"found    {real}"),
        ({"slurm": {"url": "file:///srv/sources/none.tar.bz2", "sha256": real}}, "could not download"),
        ({"patches": ["stale.patch"]}, "The patch stale.patch does not apply to Slurm 24.11.90"),
        ({"nvml": {"path": "/opt/cuda"}}, "NVML's development files are missing on the builder: /opt/cuda/include"),
        ({"nvml": {**builder.settings["nvml"], "cuda": "11.0"}}, "No match for argument: cuda-nvml-devel-11-0"),
        ({"slurm": {**builder.settings["slurm"], "version": "25.05.1"}}, "holds Slurm 24.11.90"),
        ({"slurm": builder.settings["pmix"]}, "is not Slurm's source"),
        ({"signing_key": "cut.asc"}, "slurm_build.signing_key cannot sign"),
    ]
    for settings, cause in cases:
        assert cause in builder.refusal(**settings)
    builder.run(f"test ! -e {builder.directory}/repository; ln -s /dev/shm {builder.directory}/repository")
    assert "is on another file system" in builder.refusal()
    builder.run(f"! grep -r '== compiling' {builder.directory}/logs")


def test_the_token_of_a_download_is_not_shown(builder):
    output = builder.refusal("-vvv", slurm={"url": "file:///srv/none.tar.bz2?token=hunter2", "sha256": "0" * 64})
    assert "could not download" in output
    assert "hunter2" not in output


def test_a_failed_build_says_why_and_leaves_the_repository_alone(builder):
    breaks = "echo 'int main() { return nonesuch; }' >lua.c; seq 500; gcc lua.c; seq 500; exit 1"
    (builder.folder / "breaks.patch").write_text(PATCH.format(old="# behave", new=breaks))
    output = builder.refusal(patches=["breaks.patch"])
    assert "error: 'nonesuch' undeclared" in output
    assert "499" not in output.split()
    log = re.search(r"The log is (\S+)", output).group(1)
    assert "499" in builder.run(f"cat {log}").split()

    builder.build(release="1")
    assert builder.run(f"cat {builder.directory}/logs/* | grep -c '== compiling PMIx'") == "1"
    contents = builder.contents()
    assert "lua: no job_submit_lua.so; it needs lua-devel" in builder.refusal(
        features={**miniature.FEATURES, "lua": True, "spank_lua": False}
    )
    assert "24.11.90-1 is already published" in builder.refusal(release="1", patches=["breaks.patch"])
    assert builder.contents() == contents


def test_a_build_outlives_its_connection_and_its_playbook(builder):
    gate = f"{builder.directory}/gate"
    miniature.slurm(builder.folder, behaviour=f"until test -e {gate}; do sleep 0.2; done")
    socket = str(builder.folder / "ssh")
    builder.connection["ansible_control_path"] = socket
    first = builder.start()
    read_until(first, "compiling Slurm")
    time.sleep(2)
    subprocess.run(["ssh", "-S", socket, "-O", "exit", "builder"], capture_output=True, check=True)
    read_until(first, "reconnecting")
    os.killpg(first.pid, signal.SIGKILL)
    first.communicate()

    second = builder.start()
    read_until(second, "compiling Slurm")
    builder.run(f"touch {gate}")
    assert "published Slurm" in second.communicate()[0]
    assert len(builder.run(f"ls {builder.directory}/logs").split()) == 1


def test_el8_gets_a_python_that_ansible_can_use(builder):
    """A bare EL 8 has no python3 at all, only the 3.6 that dnf keeps for itself."""
    del builder.connection["ansible_python_interpreter"]
    builder.run(
        "mv $(readlink -f /usr/bin/python3) /usr/libexec/lab-python; rm /usr/bin/python3; "
        "sed -i '1s|.*|#!/usr/libexec/lab-python|' $(readlink -f /usr/bin/dnf); echo '%rhel 8' >/etc/rpm/macros.zz"
    )
    try:
        assert "Install python3.12" in builder.refusal("--check")
        assert "/repository/el8/" in builder.build()
        builder.run("rpm -q python3.12")
    finally:
        builder.run("rm /etc/rpm/macros.zz; ln -s /usr/libexec/lab-python /usr/bin/python3")


def test_a_supplied_key_signs_and_is_neither_shown_nor_kept(builder):
    builder.build()
    gpg = "gpg --homedir /tmp/site --batch --pinentry-mode loopback --passphrase 'open sesame'"
    builder.run(f"mkdir -m 700 /tmp/site; {gpg} --quick-generate-key Site rsa2048 sign never")
    key = builder.run(f"{gpg} --armor --export-secret-keys")
    (builder.folder / "site.asc").write_bytes(key.replace("\n", "\r\n").encode("utf-8-sig"))
    (builder.folder / "vault").write_text("vault password")
    vault = ["--vault-password-file", str(builder.folder / "vault")]
    encrypt = [tool("ansible-vault"), "encrypt", *vault, builder.folder / "site.asc"]
    subprocess.run(encrypt, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    # A patch as a Windows editor saves it.
    patch = PATCH.format(old="# behave", new="true")
    (builder.folder / "site.patch").write_bytes(patch.replace("\n", "\r\n").encode("utf-8-sig"))
    settings = {"signing_key": "site.asc", "patches": ["site.patch"]}

    assert "Bad passphrase" in builder.refusal(*vault, **settings, signing_passphrase="open barley")
    output = builder.build(*vault, "-vvv", **settings, signing_passphrase="open sesame")

    secret_line = key.splitlines()[12]
    assert secret_line not in output
    assert "sesame" not in output
    builder.run(f"! grep -rF -e '{secret_line}' -e sesame {builder.directory}")
    old, new = builder.manifest()["builds"]
    assert old["signed_by"] != new["signed_by"]
    assert new["signed_by"] in builder.run(f"{gpg} --with-colons --list-keys")
    check = f"rpmkeys --dbpath {builder.directory}/db"
    builder.run(f"{check} --import {builder.repository}/RPM-GPG-KEY-slurm")
    verdicts = builder.run(f"{check} --checksig {builder.repository}/Packages/*").splitlines()
    assert {line.split(": ")[1] for line in verdicts} == {"digests signatures OK"}
