- name: Declare munge and its key
  when: "'munge_key' in __slurm_cluster.secrets"
  hpcops.slurm.declare:
    hosts: [all]
    packages: [munge]
    places:
      - {path: /etc/munge, owner: munge, mode: "0700"}
    files:
      - {path: /etc/munge/munge.key, secret: munge_key, owner: munge, mode: "0400", notify: {munge: [restart]}}
    services:
      - {name: munge, stage: database}
