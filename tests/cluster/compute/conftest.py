from pathlib import Path

import pytest

from lab.shell import CHECKOUT
from tests.cluster.harness import Cluster

HERE = Path(__file__).parent
INVENTORY = CHECKOUT / "examples" / "compute" / "hosts.yml"


@pytest.fixture(scope="package")
def deployed(request):
    """The cluster of examples/compute. `first_run` is the run that made it.

    Before that run, each collected test file's `prepare_hosts(cluster)` is called, if it has one. Variables that it
    puts in `cluster.variables` hold for every run.
    """
    cluster = Cluster("compute", INVENTORY)
    try:
        cluster.up(installed=True)
        modules = dict.fromkeys(item.module for item in request.session.items if item.path.parent == HERE)
        for module in modules:
            getattr(module, "prepare_hosts", lambda _: None)(cluster)
        cluster.lasting_variables = dict(cluster.variables)
        cluster.first_run = cluster.site()
        yield cluster
    finally:
        cluster.lab.destroy()


@pytest.fixture
def cluster(deployed):
    """A test may deploy again with `cluster.site()`. It leaves n01 and n02 in service, and the queue empty."""
    deployed.reset()
    deployed.variables = dict(deployed.lasting_variables)
    return deployed
