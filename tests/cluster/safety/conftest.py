import pytest

from tests.cluster.harness import wait_for


@pytest.fixture
def busy(cluster):
    """A cluster with jobs running on n01 and n02 and one waiting. Every one of them must survive the test."""
    if not cluster.queue():
        for options in ("--nodelist=n01 --exclusive", "--nodelist=n02", "--nodelist=n01"):
            cluster.submit(options)
    wait_for(lambda: sorted(state for state, _ in cluster.queue().values()) == ["PENDING", "RUNNING", "RUNNING"])
    before = cluster.queue()
    yield cluster
    assert cluster.queue() == before
    assert all(cluster.host(name).run("pgrep -u alice -x sleep").rc == 0 for name in ("n01", "n02"))


@pytest.fixture
def reconfigures(cluster):
    """Whether this Slurm takes nearly any change without a restart."""
    return cluster.sh("ctl", "sinfo --version").split()[1] >= "23.11"
