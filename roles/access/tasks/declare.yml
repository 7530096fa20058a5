- name: Declare pam_slurm_adopt, which a later stage switches on
  hpcops.slurm.declare:
    hosts: [compute]
    packages: "{{ ['pam'] if __slurm_cluster.ssh_adopt else [] }}"
