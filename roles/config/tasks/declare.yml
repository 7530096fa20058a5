- name: Declare Slurm's commands and config files
  hpcops.slurm.declare:
    hosts: [all]
    packages: [client, pmix]
    places:
      - {path: /etc/slurm}
    files: "{{ __slurm_cluster.config_files }}"
