- name: Declare slurmd
  hpcops.slurm.declare:
    hosts: [compute]
    packages: [slurmd, logrotate]
    places:
      # Slurm fills in %h and %n itself.
      - path: "{{ __slurm_cluster.paths.SlurmdSpoolDir if '%' not in __slurm_cluster.paths.SlurmdSpoolDir else '' }}"
        kind: "{{ __slurm_cluster.folder_kind }}"
      - {path: "{{ __slurm_cluster.paths.SlurmdLogFile | default('', true) | dirname }}", kind: parent}
    files:
      - {path: /etc/systemd/system/slurmd.service.d/hpcops-gpus.conf, source: gpu_devices}
      - path: /etc/logrotate.d/slurmd
        content: "{{ lookup('ansible.builtin.template', role_path ~ '/../config/templates/logrotate.j2') }}"
      - path: /etc/systemd/system/slurmd.service.d/hpcops-slurm-configless.conf
        hosts: [served_node]
        content: "{{ lookup('ansible.builtin.template', 'configless.conf.j2') }}"
        notify: {slurmd: [restart]}
    services:
      - {name: slurmd, stage: nodes, log: "{{ __slurm_cluster.paths.SlurmdLogFile }}"}
  vars:
    __slurm_rotated:
      daemon: slurmd
      owner: root
      logs: ["{{ __slurm_cluster.paths.SlurmdLogFile }}"]
