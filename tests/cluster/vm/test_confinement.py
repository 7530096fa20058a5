OPENS = "sh -c 'for n in 0 1; do (: </dev/fpga$n) && echo $n; done; true'"


def test_job_has_only_its_cores(cluster):
    """Affinity alone could be widened again by the job."""
    assert cluster.on_node("nproc") == "2"
    job = cluster.srun("--cpus-per-task=1 sh -c 'taskset -p 3 $$ >/dev/null; nproc'")
    assert job.stdout.split() == ["1"], job.stderr


def test_job_is_killed_past_its_memory(cluster):
    fill = "--mem=60M dd if=/dev/zero of=/dev/null count=1 bs="
    assert cluster.srun(fill + "20M").rc == 0
    job = cluster.srun(fill + "120M")
    assert job.rc != 0
    assert "Out Of Memory" in job.stderr


def test_job_opens_only_the_devices_that_it_asked_for(cluster):
    job = cluster.srun(OPENS)
    assert job.stdout == ""
    assert job.stderr.count("Operation not permitted") == 2
    assert cluster.srun("--gres=fpga:1 " + OPENS).stdout.split() == ["0"]
