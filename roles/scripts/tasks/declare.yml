- name: Declare the site's secret files and scripts, and after them the runners that Slurm calls
  hpcops.slurm.declare:
    files: "{{ __slurm_cluster.scripts }}"
