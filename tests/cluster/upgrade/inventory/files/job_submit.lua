function slurm_job_submit(job, partitions, uid)
    job.comment = "seen"
    return slurm.SUCCESS
end

function slurm_job_modify(request, job, partitions, uid)
    return slurm.SUCCESS
end
