- name: Declare job_submit.lua, which slurmctld reloads by itself
  hpcops.slurm.declare:
    hosts: [controller]
    files: "{{ __slurm_cluster.policy.job_submit }}"

# Jobs run srun too, and with the plugin on, no host can submit without the script.
- name: Declare cli_filter.lua
  hpcops.slurm.declare:
    hosts: [all]
    files: "{{ __slurm_cluster.policy.cli_filter }}"
