-- Logs each hook that Slurm calls, with its context. See spank-lua(8).
-- The lines of srun, sbatch and salloc go to the terminal, and the others to slurmd's log.

local function logger(hook)
    return function(spank)
        local job = spank:get_item("S_JOB_ID")
        local task = spank:get_item("S_TASK_GLOBAL_ID")
        SPANK.log_info("demo: %s in context %s%s%s", hook, spank.context,
            job and ", job " .. job or "", task and ", task " .. task or "")
        return SPANK.SUCCESS
    end
end

slurm_spank_init = logger("init")
slurm_spank_slurmd_init = logger("slurmd_init")
slurm_spank_job_prolog = logger("job_prolog")
slurm_spank_init_post_opt = logger("init_post_opt")
slurm_spank_local_user_init = logger("local_user_init")
slurm_spank_user_init = logger("user_init")
slurm_spank_task_init_privileged = logger("task_init_privileged")
slurm_spank_task_init = logger("task_init")
slurm_spank_task_post_fork = logger("task_post_fork")
slurm_spank_task_exit = logger("task_exit")
slurm_spank_job_epilog = logger("job_epilog")
slurm_spank_slurmd_exit = logger("slurmd_exit")
slurm_spank_exit = logger("exit")
