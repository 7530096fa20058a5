import random

import pytest

from plugins.module_utils._rehearsal import jobs

RUNNING = jobs.Job("7", 1500, "RUNNING", 0, 100, 0, 60, "n1", "batch", "/", "None")
PENDING = RUNNING._replace(state="PENDING", nodes="", seconds_running=0)


def test_rows_read_back_among_warnings():
    rng = random.Random(1)
    for _ in range(200):
        days, hours, minutes, seconds = rng.randrange(400), rng.randrange(24), rng.randrange(60), rng.randrange(60)
        used, total = rng.choice(
            [
                (f"{minutes}:{seconds:02}", minutes * 60 + seconds),
                (f"{days}-{hours:02}:{minutes:02}:{seconds:02}", ((days * 24 + hours) * 60 + minutes) * 60 + seconds),
                ("INVALID", 0),
            ]
        )
        reason = "".join(rng.choices("ab |,:\t", k=8))
        cells = ["9", "7_[1-3%2]", "1500", "PENDING", "2", "100", "N/A", used, "n[1,3]", "a,b", "n1", "n2", reason, ""]
        assert jobs.parse_queue("squeue: error: something\n" + "\x1f".join(cells) + "\n") == {
            9: jobs.Job("7_[1-3%2]", 1500, "PENDING", 2, 100, 0, total, "n[1,3]", "a,b", "n1/n2", reason)
        }


@pytest.mark.parametrize(
    ("live", "rehearsed", "finding"),
    [
        (RUNNING, RUNNING, None),
        (RUNNING, RUNNING._replace(state="SUSPENDED"), None),
        (PENDING._replace(partition="a,b"), PENDING._replace(partition="b,a"), None),
        (RUNNING._replace(state="COMPLETING"), RUNNING._replace(state="NODE_FAIL"), None),
        (RUNNING, RUNNING._replace(state="COMPLETING"), "ended"),
        (RUNNING, PENDING._replace(restarts=1, submitted=200), "ended"),
        (PENDING, PENDING._replace(state="NODE_FAIL"), "ended"),
        (RUNNING, None, "lagging"),
        (RUNNING, PENDING, "lagging"),
        (PENDING._replace(restarts=1), RUNNING._replace(state="NODE_FAIL"), "lagging"),
        (PENDING._replace(restarts=1, submitted=200), RUNNING._replace(state="COMPLETING", restarts=1), "lagging"),
        (PENDING, PENDING._replace(state="NODE_FAIL", partition="old"), "lagging"),
        (PENDING, PENDING._replace(state="NODE_FAIL", asked_nodes="old/"), "lagging"),
    ],
)
def test_an_old_copy_is_told_from_harm(live, rehearsed, finding):
    queue, copy = {7: live}, {7: rehearsed} if rehearsed else {}
    assert bool(jobs.ended(queue, copy)) == (finding == "ended")
    assert bool(jobs.lagging(queue, queue, copy)) == (finding == "lagging")


def test_jobs_that_came_or_started_meanwhile_are_not_waited_for():
    assert jobs.lagging({7: PENDING}, {7: RUNNING, 8: PENDING}, {7: PENDING}) == []


def test_with_no_live_queue_jobs_that_had_ended_before_are_left_out():
    rehearsed = {
        1: RUNNING._replace(state="COMPLETED", ends=150),
        2: PENDING._replace(state="NODE_FAIL", ends=200),
        3: PENDING._replace(submitted=200),
        4: RUNNING._replace(state="COMPLETING", reason="NodeDown"),
        5: RUNNING,
    }
    ended = jobs.ended_since(200, rehearsed, dict.fromkeys(rehearsed, "words"))
    assert {number: job.state for number, job in ended.items()} == {2: "PENDING", 3: "RUNNING", 4: "RUNNING"}


def test_reasons_go_by_each_jobs_own_number():
    log = """\
slurmctld: Recovered JobId=1 Assoc=0
slurmctld: error: Invalid nodes (n1) for JobId=4_2(9)
[2026-01-01T00:00:00.000] error: Invalid partition (p) for JobId=4_*
slurmctld: Killing JobId=5+1(6) on DOWN node n2
slurmctld: error: something later about JobId=4_*
"""
    assert jobs.reasons_in(log) == {
        9: "Invalid nodes (n1) for JobId=4_2(9)",
        4: "Invalid partition (p) for JobId=4_*",
        6: "Killing JobId=5+1(6) on DOWN node n2",
    }
