# One machine is controller, login host and compute node.
all:
  vars:
    slurm_cgroups: false  # only because the tests run it in a container
  children:
    slurm_controller:
      hosts:
        solo:
    slurm_login:
      hosts:
        solo:
    slurm_compute:
      hosts:
        solo:
