import random
from datetime import datetime, timedelta

import pytest

from plugins.module_utils._commands import HostError
from plugins.module_utils._reservation.reserve import creation, losses, update
from plugins.module_utils._reservation.settings import listed, stated
from plugins.module_utils._reservation.times import REPEATS, Span, next_turn

NOW = datetime(2030, 1, 9, 12)
LIVE = listed(
    "ReservationName=r StartTime=2030-01-14T09:00:00 EndTime=2030-01-14T11:00:00 Duration=02:00:00 Nodes=n[1-2] "
    "NodeCnt=2 CoreCnt=4 Features=(null) PartitionName=(null) Flags=WEEKLY,OVERLAP,SPEC_NODES TRES=cpu=4 "
    "Users=bob,alice Groups=(null) Accounts=(null) Licenses=matlab State=INACTIVE MaxStartDelay=(null) Comment=a b=c"
)


@pytest.mark.parametrize(
    "options",
    [
        {"start_time": "2029-12-31 9:00", "duration": "120"},
        {"start_time": "now+1hour", "end_time": "2030-01-14T11:00"},
        {"nodes": ["n2", "n1"], "users": ["alice", "bob"], "licenses": ["matlab:1"], "flags": ["overlap", "Weekly"]},
        {"comment": "a b=c"},
    ],
)
def test_the_same_in_other_words(options):
    assert update(LIVE, stated(options), NOW) == {}


def test_an_update_knows_what_it_takes_away():
    changes = update(LIVE, stated({"duration": "3:00:00", "nodes": ["n[2", "3]"], "users": ["-bob"]}), NOW)
    assert changes == {"Duration": "03:00:00", "Nodes": "n[2-3]", "Users": "-bob"}
    assert losses(LIVE, changes) == ["nodes", "access"]


def test_a_start_in_the_past():
    options = {"users": ["root"], "start_time": "2030-01-09T11:00", "duration": "120"}
    assert creation(stated(options), NOW) == {"Users": "root", "StartTime": "now", "EndTime": "2030-01-09T13:00:00"}
    assert creation(stated(options | {"duration": "60"}), NOW) == {}
    assert creation(stated(options | {"flags": ["daily"]}), NOW)["StartTime"] == "2030-01-10T11:00:00"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"duration": 7200}, "YAML turns a bare time"),
        ({"start_time": "2030-02-30"}, "start_time is '2030-02-30'"),
        ({"start_time": "2030-02-03", "end_time": "2030-02-02"}, "not after its start"),
        ({"users": ["a", "-b"]}, "all barred"),
        ({"flags": ["weekly"]}, "cannot change OVERLAP"),
    ],
)
def test_mistakes(options, words):
    with pytest.raises(HostError, match=words):
        update(LIVE, stated(options), NOW)


def test_the_next_turn_keeps_its_length_and_is_near():
    chance = random.Random(1)
    for _ in range(200):
        start, flag = NOW - timedelta(minutes=chance.randrange(60, 10**6)), chance.choice(sorted(REPEATS))
        turn = next_turn(Span(start, start + timedelta(minutes=30)), {flag}, NOW)
        assert NOW < turn.end <= NOW + timedelta(days=7)
        assert (turn.end - turn.start, turn.start.minute) == (timedelta(minutes=30), start.minute)
        assert {"WEEKDAY": turn.start.weekday() < 5, "WEEKEND": turn.start.weekday() > 4}.get(flag, True)
