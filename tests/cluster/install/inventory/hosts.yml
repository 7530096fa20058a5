slurm_controller:
  hosts: {ctl: {}}
slurm_compute:
  hosts: {n01: {}}
