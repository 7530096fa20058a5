import random

import pytest
import yaml
from ansible.plugins.inventory import expand_hostname_range

from plugins.module_utils._adoption.secrets import seems_secret
from plugins.module_utils._grammar import parse
from plugins.module_utils._layout import SLURM_CONF, digest
from plugins.plugin_utils._adoption import output
from plugins.plugin_utils._adoption.assembly import draft_of
from plugins.plugin_utils._adoption.hosts import Census
from plugins.plugin_utils._adoption.takeover import with_includes
from plugins.plugin_utils._adoption.yaml_text import document
from plugins.plugin_utils._changes import Meaning, changes_between
from plugins.plugin_utils._refusal import Consent, Refusal
from tests.unit.plugin_utils.adoptees import CONF, census, draft, reading, settings_from_disk, written_back
from tests.unit.plugin_utils.world import cluster_of, controller, survey

KEYS = {
    "SelectType": ["select/cons_tres", "select/linear"],
    "SchedulerParameters": ["bf_continue", "bf_continue,bf_max_job_test=500,bf_interval=30,bf_window=2880"],
    "ReturnToService": ["0", "1"],
    "DefMemPerCPU": ["0100", "2000"],
    "MaxMemPerNode": ["9000"],
    "JobRequeue": ["0", "1"],
    "UsePAM": ["YES", "no", "1"],
    "PreemptMode": ["OFF"],
    "PreemptExemptTime": ["120", "1:30:00"],
    "PriorityDecayHalfLife": ["7-0", "14"],
    "MailDomain": ["null", "1e3", "0x10", "on", "~", "{{x}}", "a\\#b"],
    "RebootProgram": ['"/sbin/shutdown -r now"'],
    "MpiDefault": ["none"],
    "SlurmdLogFile": ["/var/log/slurmd-%n.log"],
    "ProctrackType": ["proctrack/pgid", "proctrack/cgroup"],
}
NODE_KEYS = {
    "CPUs": ["2", "8"],
    "RealMemory": ["900", "64000"],
    "Features": ["a,b", "YES", "007"],
    "Weight": ["1", "5"],
    "ThreadsPerCore": ["1", "2"],
    "State": ["UNKNOWN", "CLOUD"],
}
PARTITION_KEYS = {
    "MaxTime": ["2880", "12:00:00", "INFINITE"],
    "Hidden": ["YES", "no"],
    "OverSubscribe": ["NO", "FORCE:4"],
}


def generated(seed):
    """A slurm.conf, and the same with its nodes in an included file."""
    rng = random.Random(seed)

    def pairs(table):
        spell = [str, str.lower, str.upper]
        keys = rng.sample(sorted(table), rng.randrange(len(table) + 1))
        return [f"{rng.choice(spell)(key)}={rng.choice(table[key])}" for key in keys]

    nodes, partitions, names = [], [], []
    for number in range(rng.randint(1, 5)):
        names.append(rng.choice([f"r{number}n[08-11]", f"r{number}n[9-10,12-13]", f"r{number}x[1-2]y[1-2]"]))
        addresses = [f"NodeAddr=10.1.{number}.[1-4]"] * rng.randrange(2)
        nodes += [" ".join(["NodeName=DEFAULT", *pairs(NODE_KEYS)])] * rng.randrange(2)
        nodes.append(" ".join(["NodeName=" + names[-1], *addresses, *pairs(NODE_KEYS)]))
        members = rng.choice([[], ["Nodes=ALL"], ["Nodes=" + ",".join(names)], ['Nodes=""']])
        partitions += [" ".join(["PartitionName=DEFAULT", *members, *pairs(PARTITION_KEYS)])] * rng.randrange(2)
        partitions.append(
            " \\\n ".join([f"PartitionName=p{number}", *members[rng.randrange(2) :], *pairs(PARTITION_KEYS)])
        )
    head = [*CONF.splitlines()[:5], "SlurmdSpoolDir=/var/spool/d", *pairs(KEYS), *pairs(KEYS)]
    flat, split = ([*head, *middle, *partitions, ""] for middle in (nodes, ["include parts/nodes.conf # ours"]))
    return "\n".join(flat), rng.choice(["\n", "\r\n"]).join(split), {"parts/nodes.conf": "\n".join(nodes)}


def said(made):
    return "\n".join(made.unresolved)


@pytest.mark.parametrize("seed", range(30))
def test_a_config_goes_to_variables_and_back_with_the_same_meaning(tmp_path, seed):
    flat, conf, included = generated(seed)
    made = draft(tmp_path, conf, included, nodes={})
    assert changes_between({"slurm.conf": flat}, {"slurm.conf": written_back(made, tmp_path)[SLURM_CONF]}) == []
    assert "would change" not in said(made)


def test_nothing_that_the_hosts_have_changes_an_adopted_cluster(tmp_path):
    made = draft(tmp_path, CONF + "SlurmdSpoolDir=/var/spool/slurmd\n")
    assert made.unresolved == []
    cluster = cluster_of(settings_from_disk(made, tmp_path / "out"), n2=None)
    assert Meaning.of(cluster.sources["slurm.conf"]) == Meaning.of(CONF + "SlurmdSpoolDir=/var/spool/slurmd\n")
    assert (cluster.sources["cgroup.conf"], cluster.sources["gres.conf"], cluster.unseen) == (None, None, [])


@pytest.mark.parametrize(
    "paths", ["", "StateSaveLocation=/var/lib/slurm\nSlurmdSpoolDir=/var/lib/slurm\nNodeName=ctl\n"]
)
def test_folders_that_others_use_keep_their_owner_and_mode(tmp_path, paths):
    made = draft(tmp_path, CONF.replace("StateSaveLocation=/var/lib/slurm/state\n", paths))
    assert made.unresolved == []
    assert cluster_of(settings_from_disk(made, tmp_path / "out")).for_roles["folder_kind"] == "parent"


def test_a_nodes_own_key_beats_a_default_under_its_other_name(tmp_path):
    conf = "NodeName=DEFAULT Feature=old\nNodeName=x[1-2] Features=new Port=[7001-7002] NodeHostname=ctl\n" + CONF
    made = draft(tmp_path, conf)
    assert made.variables["slurm_nodes"][1:] == [
        {"name": f"x{n}", "Features": "new", "Port": 7000 + n, "NodeHostname": "ctl", "pinned": True} for n in (1, 2)
    ]
    assert made.groups["slurm_compute"] == ["n1", "n2"]
    assert made.notes[0].startswith("x[1-2]: in slurm_nodes but not in the inventory")


def test_the_nodes_own_gres_files_become_one(tmp_path):
    conf = CONF.replace("CPUs=4", "Gres=gpu:1") + "GresTypes=gpu\nNodeName=n[3-4] Gres=gpu:2\n"
    own = {"n1": "Name=gpu File=/dev/a", "n3": "AutoDetect=nvml\nNodeName=n[3-9] Name=gpu File=/dev/b[0-1]"}
    made = draft(tmp_path, conf, nodes={name: {"gres.conf": text} for name, text in own.items()})
    assert written_back(made, tmp_path)["/etc/slurm/gres.conf"].splitlines()[1:] == [
        "NodeName=n[1-2] Name=gpu File=/dev/a",
        "NodeName=n[3-4] AutoDetect=nvml",
        "NodeName=n[3-4] Name=gpu File=/dev/b[0-1]",
    ]
    assert made.notes[0].startswith("n[2,4]: not read")


def test_no_secret_leaves_its_host(tmp_path):
    conf = CONF + "JobCompPass=hunter2\nJobCompLoc=https://me:hunter2@db/x\nEpilog=/etc/slurm/end.sh\n"
    conf += "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageHost=ctl\n"
    files = {
        "end.sh": "#!/bin/sh\nAPI_TOKEN='hunter2'\n",
        "acct_gather.conf": "ProfileInfluxDBPass=hunter2\n",
        "slurmdbd.conf": "# was hunter2\nDbdHost=ctl\nSlurmUser=slurm\nStoragePass=hunter2\n",
    }
    found = census(tmp_path, conf, files)
    made = draft_of(found)
    assert "hunter2" not in repr((found.readings, output.files_of(made)))
    assert 'JobCompPass: "{{ vault_slurm_jobcomppass }}"' in output.files_of(made)["group_vars/all/slurm.yml"].text
    assert "Define vault_slurm_jobcomppass in a vaulted file." in said(made)
    assert "/etc/slurm/end.sh was not copied, since it seems to hold a secret" in " ".join(made.notes)
    assert made.groups["slurm_database"] == ["ctl"]
    assert made.variables["slurmdbd_config"]["StorageUser"] is None
    assert not any(made.variables["slurm_mariadb_config"].values())


@pytest.mark.parametrize(
    "text", ["TOKEN=$(cat /etc/t)", 'password="$PW"', "local token = get_token(uid)", "if pass == true", "bypass=true"]
)
def test_a_script_that_only_speaks_of_secrets_is_copied(text):
    assert not seems_secret(text)


def test_scripts_go_back_to_their_own_paths_or_stay_where_they_are(tmp_path):
    conf = CONF + "Prolog=/etc/slurm/prolog.d/*\nEpilog=/etc/slurm/scripts/end\nTaskProlog=/etc/slurm/task\n"
    files = {
        "prolog.d/10-a": "#!/bin/sh\n. /etc/slurm/common.sh\n",
        "common.sh": "a=1\n",
        "scripts/end": "#!/bin/sh\n",
        "task": "#!/bin/sh\n",
        "job_submit.lua": "require('site.limits')\n",
        "site/limits.lua": "return {}\n",
    }
    made = draft(tmp_path, conf, files, nodes={"n1": {}, "n2": {"task": "#!/bin/sh\ntrue\n"}})
    assert list(made.variables["slurm_files"]) == ["common.sh", "prolog.d/10-a", "site/limits.lua"]
    assert {path.removeprefix("files/"): copy.text for path, copy in made.copies.items()} == files
    assert "/etc/slurm/task is copied to files/task but not deployed, since it is different on n2" in made.notes[-2]
    assert "slurm_job_submit" not in made.variables


@pytest.mark.parametrize(
    "text",
    [
        "mysql -uacct -pS3cret",
        "MYSQL_PWD=S3cret",
        "ipmitool -H $1 -P S3cret power on",
        "curl -u admin:S3cret x",
        "sshpass -p S3cret ssh x",
        "SECRET_KEY=S3cret",
    ],
)
def test_a_secret_on_a_command_line_is_seen(text):
    assert seems_secret(text)


def test_private_files_and_secret_arguments_stay_on_their_host(tmp_path):
    conf = (
        CONF
        + "Prolog=/etc/slurm/private\nJobCompLoc=https://es/x?api_key=hunter2\nJobCompHost=http://u:hunter2$s@es/\n"
    )
    (tmp_path / "ctl").mkdir()
    (tmp_path / "ctl/private").write_text("login hunter2")
    (tmp_path / "ctl/private").chmod(0o700)
    found = census(tmp_path, conf, {"plugstack.conf": "required a.so token=hunter2"})
    made = draft_of(found)
    assert "hunter2" not in repr((found.readings, output.files_of(made)))
    assert "a.so has a secret argument" in said(made)


def test_a_controller_that_was_found_does_not_displace_the_given_one(tmp_path):
    files = {"slurm.conf": CONF + "SlurmctldHost=backup\n"}
    readings = {name: reading(tmp_path, name, files, ["slurmctld"]) for name in ("backup", "ctl")}
    assert draft_of(Census(readings, {"ctl": {}})).groups["slurm_controller"] == ["ctl", "backup"]


def test_a_path_with_dots_stays_within_the_folder(tmp_path):
    found = census(tmp_path)
    found.readings["n1"]["files"]["/etc/slurm/../../../x"] = {"text": "", "mode": 0o644}
    assert list(draft_of(found).copies) == ["files/root/x"]


def test_spank_plugins_keep_their_order(tmp_path):
    files = {
        "plugstack.conf": "required z.so a=1\ninclude /etc/slurm/plugstack.conf.d/*.conf\noptional /lib/a.so\n",
        "plugstack.conf.d/pyxis.conf": "required pyxis.so\n",
    }
    made = draft(tmp_path, files=files)
    assert made.unresolved == []
    assert made.variables["slurm_spank_plugins"] == [
        {"name": "000-z", "path": "z.so", "args": ["a=1"]},
        {"name": "pyxis", "path": "pyxis.so"},
        {"name": "zz002-a", "path": "/lib/a.so", "required": False},
    ]


@pytest.mark.parametrize(
    ("text", "variable"),
    [
        ("SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2 LinkSpeed=5\n", "slurm_topology"),
        ("SwitchName=a Nodes=n1\n", "slurm_files"),
    ],
)
def test_a_topology_is_a_variable_only_if_that_gives_it_back(tmp_path, text, variable):
    made = draft(tmp_path, CONF + "TopologyPlugin=topology/tree\n", {"topology.conf": text})
    assert {"slurm_topology", "slurm_files"} & set(made.variables) == {variable}
    back = written_back(made, tmp_path)["/etc/slurm/topology.conf"]
    assert [line.pairs for line in parse(back)] == [line.pairs for line in parse(text)]


LIVE = {"config": {"hash_val": "Match"}, "nodes": {}, "partitions": {}, "submitters": []}
ALL = {"nodes": "n[1-2]", "maxtime": "UNLIMITED", "defaulttime": "NONE"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"package": None}, "ctl: Slurm is not from packages that site.yml knows"),
        ({"path": "/opt/slurm.conf"}, "ctl: its config is /opt/slurm.conf"),
        ({"unmanaged": ["slurmctld"]}, "slurmctld runs outside its systemd unit"),
        ({"nodes": {}}, "n[1-2]: not read"),
        ({"nodes": {"n1": {"slurm.conf": CONF + "KillWait=1"}}}, "n1: its slurm.conf says other things"),
        ({"nodes": {"n1": {}, "n2": {"cgroup.conf": "ConstrainCores=yes"}}}, "n2: its cgroup.conf would be replaced"),
        ({"nodes": {"n1": {"plugstack.conf": "required a.so"}}}, "ctl: its SPANK plugins differ"),
        ({"files": {"plugstack.conf.d/a.conf": "required a.so"}}, "a.conf is not loaded now, but would be"),
        ({"conf": CONF + "Include gone.conf"}, "cannot read /etc/slurm/gone.conf"),
        ({"conf": CONF + "SlurmdUser=bob"}, "site.yml would refuse: slurm_config.SlurmdUser"),
        ({"conf": CONF.partition("Partition")[0]}, "slurm.conf: partition batch: would be added."),
        ({"conf": CONF + "SlurmctldHost=second"}, "second: controllers in slurm.conf that could not be read"),
        ({"live": LIVE | {"config": {"hash_val": "Different"}}}, "would put edits in force"),
        ({"live": LIVE | {"partitions": {"all": ALL, "extra": ALL}}}, "The partition extra was made with scontrol"),
        ({"live": LIVE | {"partitions": {"all": ALL | {"maxtime": "01:00:00"}}}}, "all now has MaxTime=01:00:00"),
    ],
)
def test_what_site_would_change_is_unresolved(tmp_path, options, words):
    made = draft(tmp_path, **options)
    assert words in said(made)
    assert made.variables["slurm_adopted"]["unresolved"] == made.unresolved


def taking_over(tmp_path, on_disk, **options):
    settings = settings_from_disk(draft(tmp_path, **options), tmp_path / "out")
    found = controller(conf=on_disk, manifest=survey("ctl")["manifest"])
    found["files"][SLURM_CONF]["digest"] = digest(on_disk.encode())
    found["memory"]["applied"] = None
    found["controller"]["state"] = {"/var/lib/slurm/state": "old"}
    return cluster_of(settings, ctl=found)


def test_site_needs_no_consent_for_just_the_files_that_were_read(tmp_path):
    assert [change.key for change in taking_over(tmp_path, CONF).changes] == ["slurmdspooldir"]
    with pytest.raises(Refusal, match=r"(?s)is not as adopt read it.*replace_config:ctl"):
        taking_over(tmp_path, CONF + "KillWait=5\n")
    with pytest.raises(Refusal, match=r"slurm_adopted.unresolved lists .*\n  ctl: Slurm is not from packages"):
        taking_over(tmp_path, CONF, package=None)


def test_the_plan_sees_through_the_includes_that_it_drops():
    texts = {SLURM_CONF: "ClusterName=A\nInclude %c.conf\ninclude kept\n", "/etc/slurm/a.conf": "Include a.conf\nX=1"}
    memory = {
        "texts": {"slurm.conf": texts[SLURM_CONF]},
        "foreign": {"texts": texts | {"/etc/slurm/kept": "Y=1"}, "further": {}},
    }
    assert with_includes(memory, {"slurm.conf": "Include kept"}) == {
        "slurm.conf": "ClusterName=A\nInclude a.conf\nX=1\ninclude kept\n"
    }


def test_hosts_keep_the_names_that_they_were_given_and_others_are_reached_alike(tmp_path):
    conf = CONF.replace("=ctl", "=ctl(10.9.9.9)") + "SlurmctldHost=two\nNodeName=c3 NodeHostname=box\n"
    readings = {
        "head.example.org": reading(tmp_path, "ctl", {"slurm.conf": conf}, ["slurmctld"]),
        "192.0.2.7": reading(tmp_path, "n1", {"slurm.conf": conf}),
        "door": reading(
            tmp_path,
            "door",
            {"slurm.conf": ""},
            [],
            served=True,
            lines=reading(tmp_path, "x", {"slurm.conf": conf})["lines"],
        ),
    }
    found = Census(readings, {host: {"ansible_user": "admin"} for host in [*readings, "n2.example.org"]})
    assert found.sought() == {"c3": {"ansible_user": "admin", "ansible_host": "box"}, "two": {"ansible_user": "admin"}}
    made = draft_of(found)
    assert made.variables["slurm_configless"] is True
    assert yaml.safe_load(output.files_of(made)["hosts.yml"].text) == {
        "all": {"vars": {"ansible_user": "admin"}},
        "slurm_controller": {"hosts": {"head.example.org": {}, "two": {}}},
        "slurm_compute": {
            "hosts": {"n2.example.org": {}, "192.0.2.7": {"slurm_node_name": "n1"}, "c3": {"ansible_host": "box"}}
        },
        "slurm_login": {"hosts": {"door": {}}},
    }


def test_an_inventory_with_no_controller_or_with_two_clusters_is_refused(tmp_path):
    with pytest.raises(Refusal, match="Give the controller"):
        Census({"n1": reading(tmp_path, "n1", {"slurm.conf": CONF})}, {})
    both = {name: reading(tmp_path, name, {"slurm.conf": f"{CONF}ClusterName={name}"}, ["slurmctld"]) for name in "ab"}
    with pytest.raises(Refusal, match="several clusters"):
        Census(both, {"a": {}, "b": {}})


def test_of_a_large_cluster_one_node_of_each_kind_is_read_first(tmp_path):
    found = census(tmp_path, CONF.replace("[1-2]", "[1-10000]") + "NodeName=fat CPUs=99\n", nodes={})
    assert (len(found.sought()), "fat" in found.sought()) == (200, True)
    assert "n[1:10000]: {}" in output.files_of(draft_of(found))["hosts.yml"].text.replace('"', "")


def test_a_file_of_the_users_is_overwritten_only_with_consent(tmp_path):
    files, folder = output.files_of(draft(tmp_path)), tmp_path / "out"
    output.write(folder, dict(list(files.items())[:1]))
    assert list(output.pending(folder, files, Consent())) == list(files)[1:]
    (folder / "hosts.yml").write_text("mine")
    with pytest.raises(Refusal, match=r"(?s)already has hosts.yml with other content.*overwrite:hosts.yml"):
        output.pending(folder, files, Consent())
    assert "hosts.yml" in output.pending(folder, files, Consent.of(["overwrite:hosts.yml"]))


@pytest.mark.parametrize("seed", range(20))
def test_ansible_expands_the_ranges_to_the_same_hosts(seed):
    rng = random.Random(seed)
    first, width = rng.choice([0, 7, 95]), rng.randint(1, 3)
    names = {f"{rng.choice(['n', 'n', 'r1-'])}{number:0{width}}" for number in range(first, first + 12)} | {"x"}
    patterns = output.ranges(names)
    assert {name for one in patterns for name in (expand_hostname_range(one) if "[" in one else [one])} == names


def test_yaml_gives_back_what_was_written():
    rng = random.Random(1)
    pieces = [
        "no",
        "Null",
        "1",
        "1:30",
        ".",
        "e3",
        " ",
        "#",
        ": ",
        ",",
        "-",
        "'",
        '"',
        "\\",
        "é",
        "[",
        "a" * 70,
        "/",
        "%",
        "=",
    ]

    def text():
        return "".join(rng.choices(pieces, k=rng.randrange(4)))

    for _ in range(300):
        value = {"a": {text() or "k": text(), "l": [text(), 5]}, "b": [{"name": text(), "m": [{"x": text()}, None]}]}
        assert yaml.safe_load(document(value, {"a": "why", "a.l": "so"}, "top")) == value
