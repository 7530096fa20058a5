galaxy_info:
  description: Run slurmd on the hosts of slurm_compute
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
