- name: Have collectd report the cluster's state
  hpcops.slurm.metrics:
    settings: "{{ slurm_metrics | default({}) }}"
