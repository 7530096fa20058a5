- name: Declare the Lua scripts, and after them the line that loads them
  hpcops.slurm.declare:
    hosts: [compute, submit]
    files: "{{ __slurm_cluster.spank_lua }}"

- name: Declare the SPANK stack
  hpcops.slurm.declare:
    hosts: [compute, submit]
    places:
      - {path: /etc/slurm/plugstack.conf.d}
    files:
      - path: /etc/slurm/plugstack.conf
        content: "include /etc/slurm/plugstack.conf.d/*.conf\n"
        notify: {slurmd: ["{{ __slurm_cluster.node_action }}"]}

- name: Declare each SPANK plugin
  hpcops.slurm.declare:
    hosts: [compute, submit]
    files:
      - path: /etc/slurm/plugstack.conf.d/{{ item.name }}.conf
        content: "{{ item.line }}\n"
        notify: {slurmd: ["{{ __slurm_cluster.node_action }}"]}
  loop: "{{ __slurm_cluster.spank_plugins }}"
  loop_control:
    label: "{{ item.name }}"
