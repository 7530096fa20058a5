slurm_controller:
  hosts:
    ctl:
