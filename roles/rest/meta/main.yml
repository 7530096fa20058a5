galaxy_info:
  description: Run slurmrestd, and deploy the key that signs tokens
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
