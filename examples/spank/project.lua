-- Adds --project=NAME to srun, sbatch and salloc, and gives each task the name as JOB_PROJECT.

local project

-- This runs on the submit host, where a failure stops the command, and again on each node.
function set_project(_, name)
    if not name:match("^[%w_][%w_.-]*$") then
        SPANK.log_error("a project's name has only letters, digits, dots, dashes and underscores")
        return SPANK.FAILURE
    end
    project = name
    return SPANK.SUCCESS
end

spank_options = {
    {name = "project", arginfo = "NAME", usage = "The project that the job belongs to", has_arg = 1, cb = "set_project"},
}

function slurm_spank_user_init(spank)
    if project then
        spank:setenv("JOB_PROJECT", project, 1)
    end
    return SPANK.SUCCESS
end
