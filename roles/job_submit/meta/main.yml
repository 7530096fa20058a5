galaxy_info:
  description: Deploy the Lua submission policy, once its tests pass
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
