-- Limit the GPUs that one job asks for, and how long it keeps them.

local gpus = require("gpus")

local MAX_GPUS = 2
local MAX_MINUTES = 24 * 60

function slurm_job_submit(job, partitions, submit_uid)
    local count = gpus.count(job)
    if count == 0 then
        return slurm.SUCCESS
    end
    if count > MAX_GPUS then
        slurm.log_user("A job may have at most %d GPUs, and this one asks for %d.", MAX_GPUS, count)
        return slurm.ERROR
    end
    if job.time_limit == slurm.NO_VAL then
        job.time_limit = MAX_MINUTES
    elseif job.time_limit > MAX_MINUTES then
        slurm.log_user("A job with GPUs may run for at most a day.")
        return slurm.ESLURM_INVALID_TIME_LIMIT
    end
    return slurm.SUCCESS
end

-- A user could otherwise submit a job within the limits, and enlarge it while it waits.
function slurm_job_modify(job, record, partitions, modify_uid)
    local has_gpus = table.concat({record.tres_per_job or "", record.tres_per_node or "",
        record.tres_per_socket or "", record.tres_per_task or ""}, ","):find("gpu")
    local grows = job.min_nodes ~= slurm.NO_VAL or job.num_tasks ~= slurm.NO_VAL
        or (job.time_limit ~= slurm.NO_VAL and job.time_limit > MAX_MINUTES)
    if modify_uid ~= 0 and (gpus.count(job) > 0 or (has_gpus and grows)) then
        return slurm.ESLURM_ACCESS_DENIED
    end
    return slurm.SUCCESS
end
