all:
  vars:
    slurm_cgroups: false
slurm_controller:
  hosts:
    ctl:
slurm_compute:
  hosts:
    n01: {ansible_user: operator1}
    n02: {ansible_user: operator1}
