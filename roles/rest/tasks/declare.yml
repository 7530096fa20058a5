# slurmrestd only passes tokens on, so its hosts get no key.
- name: Declare JWT for the daemons that check tokens
  when: __slurm_cluster.uses_jwt
  hpcops.slurm.declare:
    hosts: [controller, database, rest]
    packages: [jwt]
    files:
      - path: /etc/slurm/jwt_hs256.key
        hosts: "{{ ['controller', 'database'] if 'jwt_key' in __slurm_cluster.secrets else [] }}"
        secret: jwt_key
        owner: "{{ __slurm_cluster.user }}"
        mode: "0600"
        notify: {slurmctld: [restart], slurmdbd: [restart]}

- name: Declare slurmrestd
  when: __slurm_cluster.uses_jwt
  hpcops.slurm.declare:
    hosts: [rest]
    packages: [slurmrestd]
    files:
      - path: /etc/systemd/system/slurmrestd.service.d/hpcops-slurm.conf
        content: "{{ lookup('ansible.builtin.template', 'slurmrestd.conf.j2') }}"
        notify: {slurmrestd: [restart]}
    services:
      - {name: slurmrestd, stage: nodes, facts: {listen: "{{ __slurm_cluster.rest_listen[0] }}"}}
