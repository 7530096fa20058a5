- name: Declare job_submit.lua, which slurmctld reloads by itself
  hpcops.slurm.declare:
    hosts: [controller]
    files:
      - {path: /etc/slurm/job_submit.lua, source: job_submit.lua}
