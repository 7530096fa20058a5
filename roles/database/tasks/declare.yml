- name: Declare MariaDB
  when: __slurm_cluster.mariadb is mapping
  hpcops.slurm.declare:
    hosts: [mariadb]
    packages: [mariadb]
    files: "{{ [__slurm_tuning] if __slurm_cluster.mariadb.options else [] }}"
    services:
      - {name: mariadb, stage: database}
  vars:
    __slurm_tuning:
      path: "{{ __slurm_cluster.mariadb.path }}"
      content: "{{ lookup('ansible.builtin.template', 'mariadb.cnf.j2') }}"
      notify: {mariadb: [restart], slurmdbd: [restart]}

- name: Declare slurmdbd
  when: "'database_password' in __slurm_cluster.secrets"
  hpcops.slurm.declare:
    hosts: [database]
    packages: [slurmdbd, sql_client, logrotate]
    places:
      - {path: "{{ __slurm_cluster.slurmdbd_log }}", kind: log, owner: "{{ __slurm_cluster.user }}", mode: "0600"}
    files:
      - path: /etc/slurm/slurmdbd-password.conf
        secret: database_password
        <<: &private
          owner: "{{ __slurm_cluster.user }}"
          mode: "0600"
          notify: {slurmdbd: [restart]}
      - path: /etc/slurm/slurmdbd.conf
        source: slurmdbd.conf
        <<: *private
      - path: /etc/systemd/system/slurmdbd.service.d/hpcops-slurm.conf
        content: "{{ lookup('ansible.builtin.template', 'slurmdbd.conf.j2') }}"
        notify: {slurmdbd: [restart]}
      - path: /etc/logrotate.d/slurmdbd
        content: "{{ lookup('ansible.builtin.template', role_path ~ '/../config/templates/logrotate.j2') }}"
    services:
      - {name: slurmdbd, stage: database, log: "{{ __slurm_cluster.slurmdbd_log }}"}
  vars:
    __slurm_rotated:
      daemon: slurmdbd
      owner: "{{ __slurm_cluster.user }}"
      logs: ["{{ __slurm_cluster.slurmdbd_log }}"]
