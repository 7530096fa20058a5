galaxy_info:
  description: Build Slurm's RPMs, and publish them as a signed repository
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
