import pytest

from lab.shell import CHECKOUT
from tests.cluster.harness import Cluster


@pytest.fixture
def bare():
    """Starts bare hosts for one of the examples."""
    clusters = []

    def start(example):
        clusters.append(Cluster("layouts", CHECKOUT / "examples" / example / "hosts.yml"))
        clusters[-1].up()
        return clusters[-1]

    yield start
    for cluster in clusters:
        cluster.lab.destroy()
