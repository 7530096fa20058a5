import os

import pytest

from lab.playbooks import EXAMPLE
from tests.cluster.harness import Cluster


@pytest.fixture
def cluster():
    """The lab that molecule has deployed. A test leaves it as site.yml would."""
    deployed = Cluster(os.environ["MOLECULE_SCENARIO_NAME"], os.environ.get("LAB_INVENTORY", EXAMPLE))
    deployed.reset()
    return deployed
