- name: Declare slurmctld
  hpcops.slurm.declare:
    hosts: [controller]
    packages: [slurmctld, logrotate]
    places:
      - {path: "{{ __slurm_cluster.paths.StateSaveLocation }}", kind: "{{ __slurm_cluster.folder_kind }}", owner: "{{ __slurm_cluster.user }}", mode: "0700"}
      - {path: "{{ __slurm_cluster.paths.SlurmctldLogFile }}", kind: log, owner: "{{ __slurm_cluster.user }}", mode: "0600"}
      - {path: "{{ __slurm_cluster.paths.SlurmSchedLogFile }}", kind: log, owner: "{{ __slurm_cluster.user }}", mode: "0600"}
    files:
      - path: /etc/systemd/system/slurmctld.service.d/hpcops-slurm.conf
        content: "{{ lookup('ansible.builtin.template', 'slurmctld.conf.j2') }}"
        notify: {slurmctld: [restart]}
      # It takes the place of Debian's, since logrotate refuses a log that is named twice.
      - path: /etc/logrotate.d/slurmctld
        content: "{{ lookup('ansible.builtin.template', role_path ~ '/../config/templates/logrotate.j2') }}"
      - path: /etc/slurm/generation
        hosts: "{{ ['controller'] if __slurm_cluster.generation else [] }}"
        content: "{{ __slurm_cluster.generation }}"
        notify: {slurmctld: [reload]}
        quiet: true
    services:
      - name: slurmctld
        hosts: [lead]
        stage: controller
        log: "{{ __slurm_cluster.paths.SlurmctldLogFile }}"
        facts: {serves: "{{ __slurm_cluster.conf_server }}"}
      # Until the change has worked on the lead, the others can still take over with the old config.
      - {name: slurmctld, hosts: [standby], stage: nodes, log: "{{ __slurm_cluster.paths.SlurmctldLogFile }}"}
  vars:
    __slurm_rotated:
      daemon: slurmctld
      owner: "{{ __slurm_cluster.user }}"
      logs: ["{{ __slurm_cluster.paths.SlurmctldLogFile }}", "{{ __slurm_cluster.paths.SlurmSchedLogFile }}"]
