from pathlib import Path

import pytest

from tests.cluster.harness import Cluster


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    """A cluster with accounting and a JWT key. Each test goes on from where the last one left it."""
    cluster = Cluster("recovery", Path(__file__).with_name("hosts.yml"))
    try:
        cluster.up(installed=True)
        cluster.backups = tmp_path_factory.mktemp("backups") / "slurm"
        cluster.variables = {"slurm_backup": {"folder": str(cluster.backups)}}
        cluster.site()
        yield cluster
    finally:
        cluster.lab.destroy()
