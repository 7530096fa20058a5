galaxy_info:
  description: Deploy prologs, epilogs, the health check and the power saving scripts
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
