- name: Deploy the cluster
  hosts: all
  gather_facts: false  # gathering would drop the nodes that are down from the play
  roles:
    - hpcops.slurm.munge
    - hpcops.slurm.config
    - hpcops.slurm.spank
    - hpcops.slurm.controller
    - hpcops.slurm.compute
    # These have nothing to do until a group or a variable calls for them.
    - hpcops.slurm.access
    - hpcops.slurm.build
    - hpcops.slurm.database
    - hpcops.slurm.job_submit
    - hpcops.slurm.metrics
    - hpcops.slurm.rest
    - hpcops.slurm.sackd
    - hpcops.slurm.scripts
