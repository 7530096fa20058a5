import os

import pytest

from lab.shell import CHECKOUT
from tests.cluster.harness import Cluster

PRODUCTION = CHECKOUT / "examples" / "production" / "hosts.yml"


@pytest.fixture(scope="module")
def cluster():
    """The hosts of the production example, with Slurm's packages and nothing else. Each module tells one story."""
    hosts = Cluster("control", PRODUCTION)
    hosts.up(installed=True)
    yield hosts
    if not os.environ.get("LAB_KEEP"):
        hosts.lab.destroy()
