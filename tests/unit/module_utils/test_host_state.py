import os
import random

import pytest

from plugins.module_utils import _files
from plugins.module_utils._commands import HostError, run
from plugins.module_utils._hostlist import expand
from plugins.module_utils._layout import load, store
from plugins.module_utils._slurm import as_arguments, fault, in_service, parse_nodes
from plugins.module_utils._versions import is_within

ME = str(os.getuid())


def test_write_follows_links_and_always_advances_the_time(tmp_path):
    real, link = tmp_path / "deep" / "real", tmp_path / "link"
    link.symlink_to(real)
    times = []
    for content in (b"one", b"two", b"three"):
        _files.write(str(link), content, ME, "0640")
        times.append(int(real.stat().st_mtime))
    assert times[0] < times[1] < times[2]
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"three", 0o640)


def test_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyError):
        _files.write(str(tmp_path / "file"), b"new", "no-such-account", "0600")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_stored_files_carry_their_format(tmp_path):
    path = tmp_path / "stored.json"
    store(str(path), {"a": 1})
    assert load(str(path)) == {"a": 1, "format": 1}
    for text, message in (('{"format": 2}', "newer hpcops.slurm"), ("{", "damaged")):
        path.write_text(text)
        with pytest.raises(HostError, match=message):
            load(str(path))


@pytest.mark.parametrize(
    ("wanted", "matches"), [("24.11", True), ("24.11.1", False), ("24.11.10-1", True), ("24.05", False)]
)
def test_versions_match_by_whole_parts(wanted, matches):
    assert is_within("24.11.10-1.el9", wanted) == matches


def test_any_reason_is_read_back_whole():
    generator = random.Random(0)
    for _ in range(200):
        reason = " ".join(
            generator.choices(["fan", "State=IDLE", "[x]", "a=b", "NodeName=z"], k=generator.randrange(1, 4))
        )
        line = f"NodeName=n1 Arch=x State=IDLE+DRAIN A=1 SlurmdStartTime=17 B=2 Reason={reason} [root@16] Comment=c\n"
        assert parse_nodes(line) == {"n1": {"state": "IDLE+DRAIN", "started": 17, "reason": reason}}


@pytest.mark.parametrize(
    ("state", "started", "why"),
    [
        ("IDLE+DRAIN", 1, None),
        ("IDLE+CLOUD+POWERED_DOWN", None, None),
        ("UNKNOWN", None, "not registered"),
        ("DOWN+NOT_RESPONDING", 1, "not responding"),
        ("IDLE+DRAIN+INVALID_REG", 1, "registered as invalid: r"),
    ],
)
def test_faults(state, started, why):
    assert fault({"state": state, "started": started, "reason": "r"}) == why


@pytest.mark.parametrize(
    ("state", "ending", "is_in_service"),
    [
        ("MIXED", "Reason=a drain that has ended [root@16]", True),
        ("IDLE+CLOUD+POWERED_DOWN", "Reason=a drain that has ended [root@16]", True),
        ("IDLE+DRAIN", "Reason=from slurm.conf, and so with no time", False),
        ("IDLE+DRAIN", "", False),
        ("DOWN+POWERED_DOWN", "Reason=fan [root@16]", False),
    ],
)
def test_a_hold_takes_the_nodes_that_would_get_jobs_and_no_others(state, ending, is_in_service):
    nodes = parse_nodes(f"NodeName=n1 Arch=x State={state} A=1 SlurmdStartTime=17 B=2 {ending}\n")
    assert in_service(["n1", "unknown"], nodes) == ["n1"] * is_in_service
    assert not (is_in_service and nodes["n1"]["reason"])


def test_names_that_do_not_fold_still_fit_a_command():
    names = [f"compute{number:05}-ib" for number in range(10000)]
    hostlists = as_arguments(names)
    assert [name for hostlist in hostlists for name in expand(hostlist)] == names
    assert all(run(["true", "NodeName=" + hostlist]).rc == 0 for hostlist in hostlists)
    assert (as_arguments([]), as_arguments(["n1", "n2"])) == ([], ["n[1-2]"])
