- name: Declare Slurm's commands and config files
  hpcops.slurm.declare:
    hosts: [all]
    packages: [client, pmix]
    places:
      - {path: /etc/slurm}
    files:
      - path: /etc/slurm/cgroup.conf
        source: cgroup.conf
        <<: &read_by_daemons
          notify: "{{ __slurm_cluster.config_actions }}"
          on_drift: {slurmd: [restart]}
      - path: /etc/slurm/gres.conf
        source: gres.conf
        <<: *read_by_daemons
      - path: /etc/slurm/slurm.conf
        source: slurm.conf
        <<: *read_by_daemons
