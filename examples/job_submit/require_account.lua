-- Every job names the account that pays for it, and only root moves a job to another.

function slurm_job_submit(job, partitions, submit_uid)
    if job.account == nil and submit_uid ~= 0 then
        slurm.log_user("Name your project with --account.")
        return slurm.ESLURM_INVALID_ACCOUNT
    end
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, modify_uid)
    -- A modification holds only the fields that are to change.
    if job.account ~= nil and job.account ~= record.account and modify_uid ~= 0 then
        return slurm.ESLURM_ACCESS_DENIED
    end
    return slurm.SUCCESS
end
