- name: Declare the key of auth/slurm, and sackd for hosts with no other daemon
  hpcops.slurm.declare:
    hosts: [sackd]
    packages: [sackd]
    files:
      - path: /etc/slurm/slurm.key
        hosts: "{{ ['all'] if 'auth_key' in __slurm_cluster.secrets else [] }}"
        secret: auth_key
        owner: "{{ __slurm_cluster.user }}"
        mode: "0600"
        notify: {slurmdbd: [restart], slurmctld: [restart], slurmd: [restart], sackd: [restart]}
      - path: /etc/systemd/system/sackd.service.d/hpcops-slurm.conf
        content: "{{ lookup('ansible.builtin.template', 'sackd.conf.j2') }}"
        notify: {sackd: [restart]}
    services:
      - {name: sackd, stage: nodes}
