namespace: hpcops
name: slurm
version: 0.2.0
readme: README.md
description: Build, deploy and operate Slurm clusters without harming the jobs that run on them.
authors:
  - hpcops.slurm maintainers
license:
  - GPL-3.0-or-later
# Galaxy insists on an address, and the collection has no public home yet. Put the real one here before an upload.
repository: https://example.org/hpcops/slurm
tags: [linux, infrastructure, hpc, slurm]
build_ignore:
  - .*
  - "*.tar.gz"
  - "*.o"
  - "*.so"
  - collections
  - lab
  - molecule
  - shared
  - tests
  - tools
  - Makefile
  - pyproject.toml
  - requirements-dev.*
