"""The hostlists, the grammar and the checker against real Slurm."""

import json
import random
import re

import pytest

from plugins.module_utils._check import ERROR, check_files, host_needs, vocabulary
from plugins.module_utils._grammar import Pair, render
from plugins.module_utils._hostlist import HostlistError, expand, fold
from tests.slurm.mutations import added, listed_cases, random_case, topology_cases
from tests.slurm.verdicts import SLURMDBD_CONF, disagreements, slurm_verdicts, valid_files

SHOW_HOSTNAMES = """
import json, subprocess
def names(text):
    env = {{"SLURM_CONF": "/tmp/slurm.conf"}}
    done = subprocess.run(["/usr/bin/scontrol", "show", "hostnames", text], env=env, capture_output=True, text=True)
    return None if done.stderr else done.stdout.split()
print(json.dumps([names(text) for text in {texts!r}]))
"""


@pytest.fixture
def files(slurm_host):
    return valid_files(slurm_host.version)


def scontrol_hostnames(slurm_host, texts):
    slurm_host.write("/tmp/slurm.conf", "ClusterName=lab\nSlurmctldHost=ctl\n")
    return json.loads(slurm_host.python(SHOW_HOSTNAMES.format(texts=texts)))


def random_hostlist(rng, suffixes):
    def span():
        low = rng.choice([0, 1, 8, 9, 98, 999])
        return str(low).zfill(rng.randint(1, 3)) + rng.choice(["", f"-{low + rng.randint(0, 3)}"])

    def item():
        parts = [rng.choice(["n", "r-", "gpu0", "a.b"]) for _ in range(rng.randint(0, 4))]
        text = "".join(f"{part}[{','.join(span() for _ in range(rng.randint(1, 2)))}]" for part in parts)
        return text + rng.choice(["", "-ib"] if suffixes else [""]) if text else rng.choice(["login", "n007", "n7"])

    return rng.choice([",", " ", ",,"]).join(item() for _ in range(rng.randint(1, 3)))


def assert_agreement(slurm_host, cases):
    differences, refused = disagreements(slurm_host, cases)
    assert not differences, "\n".join(differences)
    assert 0 < refused < len(cases)


def test_hostlists_expand_as_in_scontrol(slurm_host):
    rng = random.Random(1)
    texts = [random_hostlist(rng, suffixes=slurm_host.version >= "23.11") for _ in range(200)]
    assert scontrol_hostnames(slurm_host, texts) == [expand(text) for text in texts]


def test_scontrol_reads_folded_names(slurm_host):
    rng = random.Random(2)
    sets = [set(expand(random_hostlist(rng, suffixes=True))[:300]) for _ in range(100)]
    found = scontrol_hostnames(slurm_host, [fold(names) for names in sets])
    assert [sorted(names) for names in found] == [sorted(names) for names in sets]


def test_both_refuse_the_same_ranges(slurm_host):
    texts = ["n[2-1]", "n[a-b]", "n[1--2]", "n[]", "n[1,]", "n[-1]", "n[1-2-3]", "n[1x2]", "n[0-99999999]"]
    assert not any(scontrol_hostnames(slurm_host, texts))
    for text in texts:
        with pytest.raises(HostlistError):
            expand(text)


def test_slurm_reads_back_rendered_values(slurm_host, files):
    rng = random.Random(3)
    values = ["".join(rng.choices("ab1 \t#\\=',;$%é", k=rng.randint(1, 10))) + "z" for _ in range(150)]
    # The key after each value shows that the value did not swallow it.
    lines = [
        render(
            [
                Pair("PartitionName", f"p{index}"),
                Pair("AllowGroups", "root"),
                Pair("Alternate", value),
                Pair("MaxNodes", "7"),
            ]
        )
        for index, value in enumerate([*values, ""])
    ]
    slurm_host.write("/tmp/slurm.conf", files["slurm.conf"] + "\n".join(lines) + "\n")
    shown = slurm_host.run("""
        systemctl start munge
        unshare --net --pid --fork sh -ec '
            ip link set lo up; ip address add 10.9.9.1/32 dev lo
            export SLURM_CONF=/tmp/slurm.conf
            slurmctld
            scontrol show partition'
    """).stdout
    found = re.findall(r"^PartitionName=p\d+\n(.*?)\n\n", shown, re.M | re.S)
    assert all("MaxNodes=7 " in partition for partition in found)
    alternates = [re.search(r"Alternate=(.*) Default=", partition) for partition in found]
    assert [match[1] if match else "" for match in alternates] == [*values, ""]


def test_valid_files_run_with_no_findings(slurm_host, files):
    assert slurm_verdicts(slurm_host, [{"files": files, "node": "real"}]) == [""]
    assert check_files(files, slurm_host.version) == []


def test_listed_changes(slurm_host, files):
    assert_agreement(slurm_host, [case for name in files for case in listed_cases(files, name)] + topology_cases(files))


def test_seeded_mutations(slurm_host, files):
    rng = random.Random(4)
    assert_agreement(slurm_host, [random_case(rng, files, slurm_host.version) for _ in range(150)])


def test_slurmdbd_conf(slurm_host):
    rng = random.Random(5)
    files = {"slurmdbd.conf": SLURMDBD_CONF}
    mutations = [random_case(rng, files, slurm_host.version) for _ in range(40)]
    assert_agreement(slurm_host, listed_cases(files, "slurmdbd.conf") + mutations)


def test_the_tables_hold_the_keys_that_slurm_knows(slurm_host):
    """Every plain key of any release: Slurm's parser calls it unrecognised only if the tables lack it too."""
    words = vocabulary.keys("slurm.conf")
    names = {name for release in vocabulary.RELEASES for name in words.names(release)}
    names = {name for name in names if words.latest(name).type != "line"}
    slurm_host.write("/tmp/slurm.conf", "".join(f"{name}=1\n" for name in sorted(names)))
    said = slurm_host.run("SLURM_CONF=/tmp/slurm.conf scontrol show hostnames x", check=False).stderr
    read_to_be_refused = {"AccountingStorageLoc", "AccountingStoreJobComment", "SallocDefaultCommand"}
    unrecognised = set(re.findall(r"unrecognized key: (\w+)", said))
    assert unrecognised | read_to_be_refused == {name for name in names if not words.get(name, slurm_host.version)}


@pytest.mark.parametrize(
    "gres_conf",
    [
        "",
        "AutoDetect=amdgpu",
        "Name=gpu Type=a100 Count=2",
        "Name=gpu Type=a100 File=/dev/null",
        "Name=gpu Type=v100 File=/dev/null,/dev/zero",
    ],
)
def test_gpus_that_gres_conf_lacks_make_the_node_invalid(slurm_host, files, gres_conf):
    case = added({**files, "gres.conf": ""}, "gres.conf", gres_conf)
    assert "count reported lower" in slurm_verdicts(slurm_host, [case])[0]
    assert ERROR in {finding.severity for finding in check_files(case["files"], slurm_host.version)}


def test_needed_plugins_are_files_of_the_installed_slurm(slurm_host, files):
    files["slurm.conf"] += "TaskPlugin=task/none\nMpiDefault=none\nAuthType=auth/munge\nJobSubmitPlugins=lua\n"
    needed = {need.name for need in host_needs(files, slurm_host.version) if need.kind == "plugin"}
    installed = set(slurm_host.run("cd /usr/lib/*/slurm-wlm; basename --suffix=.so *.so").stdout.split())
    assert {"select_cons_tres", "job_submit_lua"} <= needed <= installed


def test_the_installed_slurm_sets_the_version_and_overrules_the_tables(slurm_host, files):
    slurm_host.write("/tmp/site/slurm.conf", files["slurm.conf"] + "JobSubmitPlugins=ours\nKillWait=5\n")
    # Tables that lack KillWait stand for a Slurm that is newer than the collection.
    check = """
from plugins.module_utils._check import tables
tables.KEYS = [(*row[:-1], row[-1].replace("KillWait", "")) for row in tables.KEYS]
from plugins.module_utils._check.on_disk import check_path
findings, release = check_path("/tmp/site/slurm.conf", {!r})
print(release, *[finding.rule for finding in findings if finding.severity == "error"])
"""
    assert slurm_host.python(check.format(None)).split() == [slurm_host.version, "unknown-plugin"]
    slurm_host.run("cd /usr/lib/*/slurm-wlm; cp job_submit_throttle.so job_submit_ours.so")
    assert slurm_host.python(check.format(None)).split() == [slurm_host.version]
    assert slurm_host.python(check.format("25.05")).split() == ["25.05", "unknown-plugin", "unknown-key"]
