galaxy_info:
  description: Deploy the SPANK stack, with its plugins and Lua scripts
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
