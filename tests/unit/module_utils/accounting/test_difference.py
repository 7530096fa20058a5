import random

import pytest

from plugins.module_utils._accounting.changes import compare
from plugins.module_utils._accounting.commands import Writer
from plugins.module_utils._accounting.export import export
from plugins.module_utils._accounting.harm import Rules, in_use, stranded
from plugins.module_utils._accounting.jobs import Queue, enforced, parse_jobs, parse_usage
from plugins.module_utils._accounting.state import new_database
from plugins.module_utils._accounting.target import final, midway
from plugins.module_utils._accounting.tree import AccountingError
from plugins.module_utils._accounting.wanted import read_wanted

EMPTY = new_database("lab")


def applied(state, **value):
    return state._replace(records=final(state, read_wanted(value)))


SITE = applied(
    EMPTY,
    qos=["short", {"name": "free", "MaxWall": "9-0"}],
    accounts=[{"name": "a", "QOS": "normal,short,free"}, {"name": "sub", "parent": "a"}, "b"],
    users=[{"name": "al", "accounts": ["sub", "b"]}, {"name": "bo", "accounts": ["sub", "b"]}],
)


def lines(**value):
    return [str(change) for change in compare(SITE.records, applied(SITE, **value).records)]


def commands(**value):
    target = applied(SITE, **value).records
    found = Writer("lab", {}, False).commands(compare(SITE.records, target), SITE.records, target)
    return [" ".join(command.words) for command in found]


def test_prune_keeps_to_the_lists_that_are_given():
    assert lines(prune=True, users=[{"name": "al", "accounts": "b"}]) == [
        *("change user al: DefaultAccount sub -> b", "remove user al in sub"),
        *("remove user bo", "remove user bo in b", "remove user bo in sub"),
    ]
    assert lines(prune=True, qos=["free"]) == [
        "remove QOS short",
        "change account a: QOS free,normal,short -> free,normal",
    ]
    assert lines(users=[{"name": "al", "accounts": "b"}]) == []


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ({"users": [{"name": "cy", "accounts": "c"}]}, "users[0].accounts[0] names the account c, which is neither"),
        ({"users": ["cy"]}, "cy would not be in any account"),
        ({"accounts": [{"name": "a", "parent": "sub"}]}, "form a loop"),
        ({"accounts": [{"name": "b", "DefaultQOS": "short"}]}, "may use only normal"),
        ({"prune": True, "accounts": ["sub"]}, "the Parent of the account sub"),
    ],
)
def test_what_does_not_fit_the_database(value, words):
    with pytest.raises(AccountingError) as error:
        applied(SITE, **value)
    assert words in str(error.value)


def test_qos_that_clusters_share_are_not_pruned():
    with pytest.raises(AccountingError, match="share their QOS"):
        applied(SITE._replace(clusters=["lab", "other"]), prune=True, qos=[])


def test_additions_take_nothing_away_and_leave_unknown_tres_for_later():
    value = {
        "qos": [{"name": "gpu", "GrpTRES": "cpu=1,gres/gpu=2"}],
        "accounts": [{"name": "b", "QOS": "gpu", "MaxJobs": 1}],
    }
    halfway = midway(SITE, applied(SITE, **value).records)
    assert list(map(str, compare(SITE.records, halfway))) == [
        "add QOS gpu: GrpTRES=cpu=1",
        "change account b: QOS unset -> +gpu",
    ]


def test_a_batch_matches_its_own_associations_only():
    both = {"accounts": ["sub", "b"], "MaxJobs": 1}
    assert commands(users=[{"name": "al", **both}, {"name": "bo", **both}]) == [
        'modify user where name=al,bo cluster=lab account=b,sub partition="" set MaxJobs=1'
    ]
    assert commands(users=[{"name": "al", **both}, {"name": "bo", "accounts": "b", "MaxJobs": 1}]) == [
        'modify user where name=al cluster=lab account=b,sub partition="" set MaxJobs=1',
        'modify user where name=bo cluster=lab account=b partition="" set MaxJobs=1',
    ]


def test_an_export_makes_the_same_tree_anew():
    chance = random.Random(3)
    for _ in range(30):
        accounts = [{"name": "a0"}]
        for number in range(1, 6):
            accounts.append(
                {
                    "name": f"a{number}",
                    "parent": chance.choice(accounts)["name"],
                    "Fairshare": chance.choice([1, 70, "parent"]),
                }
            )
        users = [
            {
                "name": f"u{number}",
                "accounts": [account["name"] for account in chance.sample(accounts, 2)],
                "Partition": chance.choice([None, "x", "x,y"]),
                "MaxWall": chance.choice([None, "90"]),
                "QOS": chance.choice([None, "+q", "q"]),
            }
            for number in range(4)
        ]
        state = applied(EMPTY, qos=[{"name": "q", "GraceTime": 120}], accounts=accounts, users=users)
        assert compare(state.records, applied(EMPTY, **export(state)).records) == []


QUEUED = "1|al|PENDING|batch|short|2:00:00|cpu=4,mem=1.95G,node=1|sub"
RUNNING = QUEUED.replace("PENDING", "RUNNING")
USAGE = "ClusterName=lab Account=a UserName= Partition= GrpWall=N(0.00) GrpTRESMins=cpu=N(500),mem=N(0)"


def harms(job, had="limits,qos", has="limits,qos", **value):
    queue = Queue(parse_jobs(job), {}, parse_usage(USAGE))
    after = applied(SITE, **value).records
    return " ".join(
        harm.message
        for harm in stranded(Rules(SITE.records, enforced(had), {}), Rules(after, enforced(has), {}), queue)
    )


@pytest.mark.parametrize(
    ("job", "fields", "words"),
    [
        (QUEUED, {"QOS": "normal"}, "may not use the QOS short"),
        (RUNNING, {"QOS": "normal"}, "may not use the QOS short"),
        (QUEUED, {"MaxWall": "119"}, "the account a has MaxWall=01:59:00"),
        (QUEUED, {"MaxWall": "120"}, None),
        (RUNNING, {"MaxWall": "119"}, None),
        (QUEUED.replace("short", "free"), {"MaxWall": "119"}, None),
        (QUEUED, {"GrpTRES": "mem=1G"}, "GrpTRES=mem=1G"),
        (QUEUED, {"MaxJobs": 0}, "MaxJobs=0"),
        (QUEUED, {"MaxJobs": 1}, None),
        (RUNNING, {"MaxTRESMinsPerJob": "cpu=479"}, "MaxTRESMinsPerJob"),
        (RUNNING, {"GrpTRESMins": "cpu=500"}, "GrpTRESMins=cpu=500"),
        (RUNNING, {"GrpTRESMins": "cpu=5000"}, None),
    ],
)
def test_what_a_parent_account_does_to_a_job(job, fields, words):
    found = harms(job, accounts=[{"name": "a", **fields}])
    assert words in found if words else not found


def test_moving_an_account_can_take_a_qos_away():
    assert "job 1 (al, queued)" in harms(QUEUED, accounts=[{"name": "sub", "parent": "b"}])
    assert not harms(QUEUED, "associations", "associations", accounts=[{"name": "sub", "parent": "b"}])


def test_enforcement_strands_queued_jobs_with_no_association():
    job = "7|cy|PENDING|batch|(null)|UNLIMITED|cpu=1|(null)"
    assert "cy has no association" in harms(job, "none", "safe")
    assert not harms(job, "none", "all", users=[{"name": "cy", "accounts": "b"}])
    assert not harms(job, "associations", "limits")
    assert not harms(job.replace("PENDING", "RUNNING"), "none", "safe")


def test_what_jobs_and_partitions_use_is_not_pruned():
    after = applied(SITE, prune=True, qos=[], users=[{"name": "al", "accounts": "b"}]).records
    found = "\n".join(in_use(SITE.records, after, parse_jobs(RUNNING), {"p": {"allowqos": "normal,free"}}))
    assert all(words in found for words in ("user al in sub, which has job 1", "QOS short, which has", "partition p"))
