"""hpcops.slurm.image: a chroot or container as a node that has yet to boot."""
