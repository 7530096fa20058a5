"""slurm_ssh_adopt: SSH to a node only with a job there."""
