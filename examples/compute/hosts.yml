slurm_controller:
  hosts:
    ctl:
slurm_compute:
  children:
    rack1:
    rack2:
rack1:
  hosts:
    n01:
  vars:
    slurm_switch: leaf1
rack2:
  hosts:
    n02:
  vars:
    slurm_switch: leaf2
