import pickle
import random
from pathlib import Path

import pytest
import yaml

from plugins.module_utils._grammar import parse
from plugins.plugin_utils._changes import changes_between
from plugins.plugin_utils._extras.files import PASSWORDS, secret_contents
from plugins.plugin_utils._input import Files
from plugins.plugin_utils._model import check_offline
from plugins.plugin_utils._refusal import Refusal
from tests.unit.plugin_utils.world import cluster_of, controller, settings_of

INFLUX = {"ProfileInfluxDB" + key: "x" for key in ("Host", "Database", "RTPolicy", "User")}
PROFILING = {"AcctGatherProfileType": "acct_gather_profile/influxdb"}
OCI = {"RunTime" + key: "runc x %n" for key in ("Run", "Query", "Kill", "Delete")}
NO_FILES = Files([], Path.read_bytes)


def text(name, item, **variables):
    return settings_of(slurm_files={name: item}, **variables).extras.files.config[name].text


@pytest.mark.parametrize(
    ("name", "data", "lines"),
    [
        ("mpi.conf", {"pmixdirectconn": False, "PMIxEnv": None}, ["PMIxDirectConn=NO"]),
        ("oci.conf", {"SrunArgs": ["-v", "a b"]}, ["SrunArgs=-v", 'SrunArgs="a b"']),
        ("job_container.conf", {"Dirs": ["/a", "/b"], "basepath": "/c"}, ["BasePath=/c Dirs=/a,/b"]),
        (
            "helpers.conf",
            [{"Helper": "/h", "Feature": ["a", "b"]}, {"BootTime": 60}],
            ["Feature=a,b Helper=/h", "BootTime=60"],
        ),
    ],
)
def test_data_becomes_lines(name, data, lines):
    assert text(name, data).splitlines()[1:] == text(name, {"data": data}).splitlines()[1:] == lines


def test_yaml_keeps_its_data():
    data = [{"cluster_default": True, "flat": True, "topology": "no"}]
    made = yaml.safe_load(text("topology.yaml", data))
    assert made == data
    assert next(iter(made[0])) == "topology"


def test_windows_text_is_mended(tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfPMIxDebug=1\r\nPMIxTimeout=2")
    assert text("mpi.conf", "a", folder=tmp_path) == "PMIxDebug=1\nPMIxTimeout=2\n"


def test_any_password_reaches_only_the_secret_file():
    generator = random.Random(0)
    for _ in range(50):
        password = "hush" + "".join(generator.choices("a #\\='$é{", k=8)) + "z"
        value = {"acct_gather.conf": INFLUX | {"ProfileInfluxDBPass": password}}
        settings = settings_of(slurm_files=value, slurm_config=PROFILING)
        assert b"hush" not in pickle.dumps(settings)
        assert parse(secret_contents(value, NO_FILES)[PASSWORDS].decode())[0].pairs[0].value == password
    assert check_offline(settings) == []
    assert f"Include {PASSWORDS}\n" in settings.extras.files.config["acct_gather.conf"].text


@pytest.mark.parametrize(
    "item",
    [
        {"ProfileInfluxDBPass": 'hush"'},
        "ProfileInfluxDBPass=a hush\n",
        "ProfileInfluxDBPass=a hush=b\n",
        "ProfileInfluxDBPassword=hush\n",
        "ProfileInfluxDBPass=hush",
    ],
)
def test_no_error_quotes_a_password(item):
    with pytest.raises(Refusal) as refusal:
        check_offline(settings_of(slurm_files={"acct_gather.conf": item}))
    assert "hush" not in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"mpi.conf": "\nPMIxTimeot=1\n"}, "slurm_files.mpi.conf, line 2: .*did you mean PMIxTimeout"),
        ({"mpi.conf": {"PMIxTimeout": "soon"}}, "PMIxTimeout=soon is not valid"),
        ({"oci.conf": OCI | {"RunTimeKill": None}}, "RunTimeKill is required"),
        ({"oci.conf": OCI | {"RunTimeStart": "x"}}, "RunTimeRun cannot go with"),
        ({"acct_gather.conf": INFLUX}, "unless AcctGatherProfileType names influxdb"),
        ({"job_container.conf": {"AutoBasePath": True}}, "BasePath is required"),
        ({"resources.yaml": "a:\n\t- b\n"}, "resources.yaml, line 2: not valid YAML"),
        ({"topology.yaml": [{"topology": "a"}]}, "exactly one of tree"),
        ({"jobcomp.lua": "x = \n"}, "jobcomp.lua, line"),
        ({"bin/helper": "#!/bin/bash\nfi\n"}, "not valid bash"),
        ({"in.conf": {"StateSaveLocation": "/a"}}, "move it to slurm_config"),
        ({"in.conf": {"content": "a", "secret": True}}, "remove secret"),
        ({"in.conf": [{"PartitionName": "p", "Nodes": "n9"}]}, "slurm_files.in.conf: .*n9"),
        ({"../passwd": {}}, "give a path below /etc/slurm"),
        ({"gres.conf": {}}, "slurm_gres_config fills"),
        ({"a": {}, "a/b": {}}, "both as a file and as the folder"),
        ({"a": {"src": "x", "content": "y"}}, "exactly one of"),
    ],
)
def test_bad_file_is_refused_offline(files, words):
    with pytest.raises(Refusal, match=words):
        check_offline(settings_of(slurm_files={"in.conf": {}} | files, slurm_config={"Include": "in.conf"}))


def test_configless_include_from_a_folder_needs_its_full_path():
    variables = {"slurm_configless": True, "slurm_files": {"d/in.conf": {"MinJobAge": 9}}}
    assert check_offline(settings_of(slurm_config={"Include": "/etc/slurm/d/in.conf"}, **variables)) == []
    with pytest.raises(Refusal, match="include it as /etc/slurm/d/in"):
        check_offline(settings_of(slurm_config={"Include": "d/in.conf"}, **variables))


def test_file_that_slurm_would_ignore_is_warned_of():
    files = {"MPI.conf": {}, "topology.yaml": [{"topology": "a", "flat": True}], "helpers.conf": {"BootTime": 1}}
    warnings = "\n".join(check_offline(settings_of(slurm_files=files, slurm_version="24.11")))
    assert all(words in warnings for words in ("did you mean mpi.conf", "it needs 25.05", "set NodeFeaturesPlugins"))


@pytest.mark.parametrize(
    ("name", "new", "on_22_05", "on_24_11"),
    [
        ("mpi.conf", "PMIxDebug=1", "mpi.conf: PMIxDebug: (unset) -> 1  [reconfigure]", "[reconfigure]"),
        ("acct_gather.conf", "ProfileHDF5Dir=/a", "[restart]", "[reconfigure]"),
        ("job_container.conf", "BasePath=/a", "restart slurmd]", "changed  [reconfigure slurmctld, restart slurmd]"),
        ("topology.conf", None, "topology.conf: removed  [reconfigure]", "[reconfigure]"),
        ("in.conf", "NodeName=n2", "node n2: added  [restart]", "[reconfigure]"),
    ],
)
def test_lightest_action(name, new, on_22_05, on_24_11):
    conf = {"slurm.conf": "Include in.conf\n"}
    (change,) = changes_between(conf | {name: "# old\n"}, conf | {name: new})
    assert change.describe("22.05").endswith(on_22_05)
    assert change.describe("24.11").endswith(on_24_11)


def test_controllers_own_keys_restart_it_on_every_release():
    (change,) = changes_between({"slurm.conf": ""}, {"slurm.conf": "SlurmctldHost=b"})
    assert (change.needs("23.02"), change.needs("23.11")) == (("restart", "restart"), ("restart", "reload"))


def test_taking_over_an_included_file_is_no_change():
    files = {"slurm.conf": "Include in.conf\n", "in.conf": "NodeName=n1\n"}
    assert changes_between(files, files | {"in.conf": "# ours\nNodeName=n1\n"}) == []
    assert len(changes_between(files, {"slurm.conf": "Include in.conf\nMinJobAge=9"})) == 1


def test_removing_job_container_conf_is_a_harm_while_jobs_run():
    first = cluster_of()
    ctl = controller(first.record.stored(), first.sources["slurm.conf"])
    ctl["memory"]["texts"]["job_container.conf"] = "BasePath=/a\n"
    ctl["manifest"]["files"]["/etc/slurm/job_container.conf"] = "digest"
    assert [harm.consent for harm in cluster_of(ctl=ctl).harms] == ["change:job_container.conf"]
