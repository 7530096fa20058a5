galaxy_info:
  description: Install Slurm's commands, and write its config files
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
