import random
import socket
import struct
import threading

import pytest

from plugins.module_utils._client import values_in
from plugins.module_utils._upgrade.outlook import step_protocols
from plugins.module_utils._upgrade.packages import newest_fitting
from plugins.module_utils._upgrade.timeouts import DEFAULTS, raised, restored

SECONDS = {"SlurmdTimeout": 3600, "SlurmctldTimeout": 600}


def test_time_outs_only_rise_and_come_back_to_the_byte():
    chance = random.Random(1)
    for _ in range(300):
        stated = {key: chance.choice([0, 5, 600, 9000]) for key in SECONDS if chance.random() < 0.7}
        lines = ["# SlurmdTimeout=1", "ClusterName=a", "", "NodeName=n1 CPUs=2"]
        lines += [f"{chance.choice([key, key.lower()])}={value}" for key, value in stated.items()]
        chance.shuffle(lines)
        text = "\n".join(lines) + chance.choice(["", "\n"])
        new = raised(text, SECONDS)
        assert restored(new) == raised(new, {}) == text
        assert raised(new, SECONDS) == new
        assert restored(new + "NodeName=n9\n") == text + "NodeName=n9\n"
        for key, wanted in SECONDS.items():
            old = stated.get(key, DEFAULTS[key])
            assert values_in(new)(key) == [str(old and max(old, wanted))]


@pytest.mark.parametrize(
    ("wishes", "chosen"),
    [
        (["24.11"], "24.11.10-1"),
        (["24.11.5"], "24.11.5-4+site1"),
        (["24.11.5-4"], "24.11.5-4"),
        (["24.11.1"], None),
        (["24.11.5-3", "24.11"], "24.11.10-1"),
    ],
)
def test_the_newest_version_within_the_first_wish_that_has_one(wishes, chosen):
    assert newest_fitting(["24.11.10-1", "25.05.1-1", "24.11.5-4+site1", "24.11.5-4"], wishes) == chosen


def test_a_job_counts_by_its_oldest_step_and_a_dead_socket_not_at_all(tmp_path_factory):
    spool = tmp_path_factory.mktemp("s") / "n_1"
    spool.mkdir()

    def answer(server, protocol):
        with server, server.accept()[0] as peer:
            peer.recv(4)
            peer.sendall(struct.pack("i", protocol << 8))

    for name, protocol in {"n_1_7.4294967291": 39, "n_1_7.0": 42, "n_1_8.0.1": 42, "n_1_9.0": None}.items():
        server = socket.socket(socket.AF_UNIX)
        server.bind(str(spool / name))
        if protocol:
            server.listen()
            threading.Thread(target=answer, args=(server, protocol), daemon=True).start()
        else:
            server.close()
    assert step_protocols(f"{spool.parent}/%n") == {"7": 39, "8": 42}
