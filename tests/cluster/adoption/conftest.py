from pathlib import Path

import pytest

from tests.cluster.adoption.by_hand import set_up
from tests.cluster.harness import Cluster


@pytest.fixture(scope="session")
def cluster():
    """One lab for all. Each test goes on from where the one before it left the cluster."""
    made = Cluster("adoption", Path(__file__).with_name("hosts.yml"))
    made.up(installed=True)
    set_up(made)
    yield made
    made.lab.destroy()
