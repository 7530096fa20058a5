"""What a user of the cluster sees."""

from tests.cluster.harness import wait_for


def test_srun_reaches_every_node(cluster):
    assert sorted(cluster.as_alice("srun -N3 hostname").stdout.split()) == ["n01", "n02", "n03"]


def test_batch_job_runs_as_its_owner(cluster):
    assert cluster.as_alice("sbatch --wait --quiet --output=who.out --wrap 'id -un' && cat who.out").stdout == "alice\n"


def test_mpi_ranks_find_each_other_through_pmix(cluster):
    assert cluster.as_alice("srun -N3 --mpi=pmix mpi-sum").stdout == "3 ranks on n01,n02,n03 add up to 6\n"


def test_policy_rejects_a_job_with_its_message(cluster):
    refused = cluster.as_alice("sbatch --time=8-0 --wrap true")
    assert refused.rc != 0
    assert "at most 7 days" in refused.stderr


def test_two_small_jobs_share_a_node(cluster):
    jobs = [cluster.submit("--nodelist=n01") for _ in range(2)]
    wait_for(lambda: [cluster.queue()[job][0] for job in jobs] == ["RUNNING"] * 2, 20)
    cluster.sh("ctl", "scancel --user=alice")
    wait_for(lambda: not cluster.queue())
