galaxy_info:
  description: Let users reach a node by SSH only while they have a job there
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
