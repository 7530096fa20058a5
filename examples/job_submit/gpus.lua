-- Count the GPUs that a job asks for.

local gpus = {}

-- Requests read "gres/gpu:a100:2", or "gres:gpu:a100:2" in older releases. The type and the count are optional.
local function in_request(request)
    local total = 0
    for item in (request or ""):gmatch("[^,]+") do
        local name, rest = item:gsub("^gres[:/]", ""):match("^([^:=]*)(.*)")
        if name == "gpu" then
            total = total + (tonumber(rest:match("[:=](%d+)$") or 1))
        end
    end
    return total
end

local function or_one(number, unset)
    return number == unset and 1 or number
end

-- Where a job leaves a number open, this counts the least that it could get.
function gpus.count(job)
    local nodes = or_one(job.min_nodes, slurm.NO_VAL)
    return math.max(
        in_request(job.tres_per_job),
        in_request(job.tres_per_node) * nodes,
        in_request(job.tres_per_socket) * or_one(job.sockets_per_node, slurm.NO_VAL16) * nodes,
        in_request(job.tres_per_task) * or_one(job.num_tasks, slurm.NO_VAL)
    )
end

return gpus
