import random

import pytest

from plugins.module_utils._client import client_config
from plugins.module_utils._grammar import parse
from plugins.module_utils._rehearsal import stand_ins
from plugins.module_utils._rehearsal.controller import primary_name
from plugins.module_utils._rehearsal.settings import Settings

CONFIG = "/nowhere/slurm.conf"
DATABASE = "AccountingStorageType=accounting_storage/slurmdbd\n"


def settings(text, **others):
    return Settings(CONFIG, {CONFIG: text, **{f"/nowhere/{name}": other for name, other in others.items()}})


def for_controller(text, known_tres=b""):
    return Settings(CONFIG, stand_ins.for_controller(settings(text), known_tres))


def test_an_edit_changes_its_key_and_moves_no_line():
    rng = random.Random(2)
    pieces = ["A=1", "edit=old", 'B="x y" EDIT=old # note', "C=\\#1 \\\n Edit=o\\\nld", "# Edit=old", "", "D=1 \\\nE=2"]
    for _ in range(200):
        text = rng.choice(["\n", "\r\n"]).join(rng.choices(pieces, k=8))
        expected = [
            (line.number, [(key, "old!" if key.lower() == "edit" else value) for key, value in line.pairs])
            for line in parse(text)
        ]
        edited = settings(text).edited({}, {"Edit": lambda value: value + "!"})[CONFIG]
        assert [(line.number, list(line.pairs)) for line in parse(edited)] == expected


def test_a_forced_key_is_replaced_where_it_stands_or_else_added():
    edited = settings("Include more\nB=1 \\", more="a=1\n").edited({"A": "2", "C": "3"}, {})
    assert edited["/nowhere/more"].strip() == "a=2"
    assert [line.pairs for line in parse(edited[CONFIG])][1:] == [(("B", "1"),), (("C", "3"),)]


def test_a_file_that_does_not_parse_is_left_for_slurm():
    assert stand_ins.for_controller(settings("oops\n"), b"") == {}


@pytest.mark.parametrize("key", ["SlurmctldPrimaryOnProg", "epilogslurmctld", "SuspendProgram", "ResvProlog"])
def test_programs_that_could_run_are_replaced(key):
    assert for_controller(f"{key}=/bin/sh\n{key}=/missing\n").values(key) == ["/bin/true", "/missing"]


def test_nothing_is_mailed_scheduled_or_logged_outside():
    new = for_controller("SchedulerParameters=bf_interval=5\nJobCompType=jobcomp/mysql\n")
    assert (new.get("MailProg"), new.get("JobCompType")) == ("/bin/true", "jobcomp/none")
    assert new.option("SchedulerParameters", "bf_interval") == "-1"
    assert for_controller("JobCompType=jobcomp/script\nJobCompLoc=/bin/sh\n").get("JobCompLoc") == "/bin/true"


def test_only_tres_that_the_database_would_have_are_dropped():
    text = "AccountingStorageTRES=gres/gpu,gress/x\nPriorityWeightTRES=CPU=1,GRES/gpu=2,license/old=3,gres/typo=4\n"
    new = for_controller(DATABASE + text, b"license\0old\0")
    assert (new.get("AccountingStorageTRES"), new.get("PriorityWeightTRES")) == ("gress/x", "CPU=1,gres/typo=4")
    assert for_controller(text).get("AccountingStorageTRES") == "gres/gpu,gress/x"


def test_a_node_without_cgroups_keeps_its_other_plugins():
    new = Settings(CONFIG, stand_ins.for_node(settings("TaskPlugin=task/cgroup,affinity\n"), False))
    assert (new.get("TaskPlugin"), new.get("ProctrackType")) == ("affinity", "proctrack/pgid")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("SlurmctldHost=b\nSlurmctldHost=c", "b.example"),
        ("SlurmctldHost=a(192.0.2.1)\nSlurmctldHost=b(192.0.2.2)", "a"),
        ("ControlMachine=a BackupController=b.example", "a"),
        ("SlurmctldHost=a", "b.example"),
    ],
)
def test_a_backup_rehearses_as_the_primary(text, name):
    assert primary_name(settings(text), "b.example") == name


def test_a_client_config_leaves_out_what_is_broken():
    text = "oops\nSlurmctldHost=a\nSlurmctldHost=b\nTypo=1\nSlurmctldPort=7\n"
    expected = "SlurmctldHost=a\nSlurmctldHost=b\nSlurmctldPort=7\nMessageTimeout=2\n"
    assert client_config(settings(text).values, timeout=2) == expected
