import os

import pytest

from tests.cluster.install.site import INVENTORY, Site


@pytest.fixture(scope="module")
def cluster():
    """Not yet up, since a story may start from bare hosts."""
    site = Site("install", INVENTORY)
    yield site
    if not os.environ.get("LAB_KEEP"):
        site.lab.destroy()
