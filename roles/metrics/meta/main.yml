galaxy_info:
  description: Have collectd report the cluster's state
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
