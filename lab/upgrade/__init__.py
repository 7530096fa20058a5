"""Signed repositories with newer Slurm packages, for the upgrade tests."""
