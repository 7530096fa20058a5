galaxy_info:
  description: Run slurmdbd and MariaDB, and keep the accounts
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
