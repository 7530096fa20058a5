import random

import pytest

from plugins.module_utils._accounting import keys, values
from plugins.module_utils._accounting.tree import ACCOUNT, ASSOCIATION, QOS, USER, AccountingError, Key
from plugins.module_utils._accounting.wanted import read_wanted


def qos(**fields):
    return read_wanted({"qos": [{"name": "q", **fields}]}).records[Key(QOS, "q")]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"MaxWall": "4:00:00"}, {"maxwalldurationperjob": " 240\r\n"}),
        ({"MaxWall": "1-0"}, {"MaxWall": "23:59:01"}),
        ({"MaxWall": None}, {"MaxWall": "UNLIMITED"}),
        ({"GrpJobs": -1}, {"GrpJobs": None}),
        ({"GrpJobs": "007"}, {"GrpJobs": 7}),
        ({"MaxTRESPerUser": "mem=1T,cpu=4"}, {"MaxTRESPU": {"CPU": 4, "Mem": "1024GB", "node": None}}),
        ({"GrpTRES": ["mem=1.5G", "node=2K"]}, {"GrpTRES": "node=2048, mem=1536"}),
        ({"Flags": ["nodecay", "DenyOnLimit"]}, {"Flags": "DenyOnLimit,NoDecay"}),
        ({"PreemptMode": False}, {"PreemptMode": "Cluster"}),
        ({"UsageFactor": "1.000000"}, {"UsageFactor": None}),
        ({"GraceTime": 90}, {"GraceTime": "00:01:30"}),
        ({"Description": "It's Big"}, {"Description": "it`s big"}),
    ],
)
def test_spellings_of_one_meaning(one, other):
    assert qos(**one) == qos(**other)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (["x"], "v is ['x']; make it a mapping"),
        ({"acounts": []}, "v has no key 'acounts'; did you mean accounts?"),
        ({"prune": "maybe"}, "v.prune is 'maybe'"),
        ({"qos": {"name": "a"}}, "v.qos is {'name': 'a'}; make it a list"),
        ({"qos": [{"MaxWall": "1"}]}, "v.qos[0] lacks 'name'"),
        ({"qos": [{"name": "a", "MaxWal": "1"}]}, "did you mean MaxWall?"),
        ({"qos": [{"name": "a", "MaxWall": 14400}]}, 'v.qos[0].MaxWall is 14400; make it "14400" if you mean minutes'),
        ({"qos": [{"name": "a", "MaxTRES": "cpu=1", "MaxTRESPerJob": "cpu=2"}]}, "a second time"),
        ({"qos": [{"name": "a", "GrpTRES": "mem=1K"}]}, "a whole number of MiB"),
        ({"qos": [{"name": "a", "Description": "a\nUser - x"}]}, "one line"),
        ({"qos": ["a", "A"]}, "v.qos[1] lists the QOS a again, after v.qos[0]"),
        ({"accounts": ["a,b"]}, "v.accounts[0].name is 'a,b'"),
        ({"accounts": [{"name": "a", "QOS": ["x", "+y"]}]}, "v.accounts[0].QOS"),
        ({"accounts": [{"name": "a", "QOS": "x", "DefaultQOS": "y"}]}, "not in its QOS"),
        ({"accounts": [{"name": "a", "parent": "b"}, {"name": "b", "parent": "a"}]}, "form a loop"),
        ({"accounts": [{"name": "root", "parent": "a"}]}, "root has no parent"),
        ({"users": [{"name": "u", "MaxJobs": 1}]}, "v.users[0] has no account"),
        ({"users": [{"name": "u", "accounts": [{"name": "a", "MaxJobs": True}]}]}, "v.users[0].accounts[0].MaxJobs"),
        ({"users": [{"name": "u", "accounts": "a", "DefaultAccount": "b"}]}, "one of the user's accounts: a"),
        ({"prune": "yes", "accounts": [], "users": [{"name": "u", "accounts": "a"}]}, "which prune would remove"),
    ],
)
def test_a_mistake_is_named_by_its_path(value, words):
    with pytest.raises(AccountingError) as error:
        read_wanted(value, "v")
    assert words in str(error.value)


def test_a_users_keys_reach_each_association():
    accounts = ["a", {"name": "B", "partitions": ["x", "y"], "MaxJobs": 2}]
    wanted = read_wanted({"prune": True, "users": [{"name": "Al", "MaxJobs": 1, "accounts": accounts}]})
    assert wanted.records == {
        Key(USER, "al"): {},
        Key(ASSOCIATION, "al", "a"): {"MaxJobs": "1"},
        Key(ASSOCIATION, "al", "b", "x"): {"MaxJobs": "2"},
        Key(ASSOCIATION, "al", "b", "y"): {"MaxJobs": "2"},
    }
    assert wanted.spellings == {"al": "Al"}
    assert USER in wanted.pruned and ACCOUNT not in wanted.pruned


def test_any_value_is_refused_or_read_to_a_spelling_that_stays():
    chance = random.Random(1)
    pieces = [
        "1",
        "60",
        "0",
        "-1",
        "-",
        "+",
        ":",
        ",",
        "=",
        ".5",
        "G",
        "cpu",
        "mem=",
        "a",
        " ",
        "'",
        "\\",
        "\n",
        "é",
        "²",
    ]
    readers = {*keys.QOS.values(), *keys.ACCOUNT.values(), *keys.USER.values()}
    for _ in range(1500):
        written = "".join(chance.choices(pieces, k=chance.randint(0, 4)))
        for read in readers:
            try:
                spelling = read(written)
            except ValueError as error:
                assert "invalid literal" not in str(error)
                continue
            assert read(spelling) == spelling
            assert not set(spelling) & set("'\"\\\n")


def test_tres_survive_being_written():
    chance = random.Random(2)
    for _ in range(300):
        amounts = {
            kind: chance.randrange(4) * 1024 ** chance.randrange(5) for kind in ("cpu", "mem", "bb/x", "gres/gpu:a")
        }
        assert values.amounts(values.tres_text(amounts)) == amounts
