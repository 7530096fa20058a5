slurm_builder:
  hosts: {ctl: {}}
slurm_controller:
  hosts: {ctl: {}}
slurm_compute:
  hosts: {n01: {}}
all:
  vars:
    slurm_cgroups: false
    # The miniature PMIx is there to be packaged, and cannot run.
    slurm_config: {MpiDefault: none}
