-- Put a job that names no partition into the one that fits its time limit.

local SHORT_MINUTES = 4 * 60

function slurm_job_submit(job, partitions, submit_uid)
    if job.partition ~= nil then
        return slurm.SUCCESS
    end
    -- Slurm gives NO_VAL, not nil, for a number that the user left out.
    if job.time_limit == slurm.NO_VAL then
        slurm.log_user("Give a time limit with --time, or name a partition.")
        return slurm.ESLURM_INVALID_TIME_LIMIT
    end
    job.partition = job.time_limit <= SHORT_MINUTES and "short" or "long"
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, modify_uid)
    return slurm.SUCCESS
end
