galaxy_info:
  description: Run slurmctld on the hosts of slurm_controller
  author: hpcops.slurm maintainers
  license: GPL-3.0-or-later
  standalone: false
