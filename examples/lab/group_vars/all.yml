# Containers cannot confine jobs. Real hosts need no variable at all.
slurm_cgroups: false

slurm_job_submit:
  script: files/job_submit.lua
