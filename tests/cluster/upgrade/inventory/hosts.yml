slurm_controller:
  hosts: {ctl: {}, ctl2: {}}
slurm_database:
  hosts: {ctl2: {}}
slurm_login:
  hosts: {login: {}}
slurm_rest:
  hosts: {login: {}}
slurm_compute:
  hosts: {ctl2: {}, n01: {}, n02: {}}
