# Accounting, failover and REST. The second controller doubles as the database host, to keep the lab small.
slurm_controller:
  hosts: {ctl: {}, ctl2: {}}
slurm_database:
  hosts: {ctl2: {}}
slurm_login:
  hosts: {login: {}}
slurm_rest:
  hosts: {login: {}}
slurm_compute:
  hosts: {n01: {}, n02: {}}
