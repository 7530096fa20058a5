galaxy_info:
  description: Deploy the key of auth/slurm, and run sackd where no other daemon runs
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
