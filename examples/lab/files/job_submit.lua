-- Refuse jobs that ask for more than a week, and say why.

local MAX_MINUTES = 7 * 24 * 60

local function check_time(job)
    -- Slurm gives NO_VAL, not nil, for a number that the user left out.
    if job.time_limit ~= slurm.NO_VAL and job.time_limit > MAX_MINUTES then
        slurm.log_user("Jobs may run for at most 7 days. Ask for less with --time.")
        return slurm.ERROR
    end
    return slurm.SUCCESS
end

function slurm_job_submit(job, partitions, submit_uid)
    return check_time(job)
end

function slurm_job_modify(job, record, partitions, modify_uid)
    if modify_uid == 0 then
        return slurm.SUCCESS
    end
    return check_time(job)
end
