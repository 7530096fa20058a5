---
slurm_build: {}
