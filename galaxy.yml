namespace: hpcops  # noqa: galaxy[no-repository] (the collection has no public home yet)
name: slurm
version: 0.1.0
readme: README.md
description: Build, deploy and operate Slurm clusters without harming the jobs that run on them.
authors:
  - hpcops.slurm maintainers
license:
  - GPL-3.0-or-later
tags: [linux, infrastructure, hpc, slurm]
build_ignore:
  - .*
  - collections
  - lab
  - molecule
  - tests
  - tools
  - Makefile
  - pyproject.toml
  - requirements-dev.*
