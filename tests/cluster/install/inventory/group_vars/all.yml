slurm_cgroups: false
