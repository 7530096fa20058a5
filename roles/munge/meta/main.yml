galaxy_info:
  description: Run munge, with one key on all hosts
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
