"""slurmdbd cannot convert the database, and the upgrade's own backup is the way back."""

import os
import re
import signal

from lab.upgrade import repositories
from tests.cluster.harness import wait_for
from tests.cluster.recovery.work import read_until
from tests.cluster.upgrade.jobs import UPGRADE, Jobs

RESTORE = "hpcops.slurm.restore"


def test_database_is_restored_and_the_upgrade_finishes(cluster):
    repositories.ensure_next()
    cluster.variables["slurm_config"] = {"StateSaveLocation": "/shared/state", "MpiDefault": "none"}
    cluster.site()
    jobs = Jobs(cluster, "conversion")
    jobs.occupy(["n01"])
    wait_for(lambda: set(jobs.ids) <= set(cluster.history()))
    cluster.aim_at(repositories.NEXT, repositories.NEXT_RELEASE)

    with cluster.start(playbook=UPGRADE) as process:
        read_until(process, "PLAY [Upgrade the controllers")
        os.killpg(process.pid, signal.SIGSTOP)
        cluster.sh("ctl2", "mariadb slurm_acct_db -e 'update convert_version_table set version = 1'")
        os.killpg(process.pid, signal.SIGCONT)
        assert "The upgrade stopped half way" in cluster.finish(process)

    only = {"slurm_restore": {"only": "database"}}
    consent = re.findall(r"overwrite:database=[\w-]+", cluster.refused(playbook=RESTORE, **only).output)
    assert "The dump is in place" in cluster.attempt(playbook=RESTORE, slurm_allow=consent, **only)
    assert "The cluster runs Slurm 26.05" in cluster.site(playbook=UPGRADE)
    jobs.finish()
    wait_for(lambda: cluster.history() == dict.fromkeys(jobs.ids, "COMPLETED"))
