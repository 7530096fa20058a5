function slurm_spank_user_init(spank)
    spank:setenv("GREETING", "hello", true)
end
