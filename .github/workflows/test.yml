name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  all:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # The RPM tests take the NVML header from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  systems:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # EPEL 8's Slurm is too old, so the controller builds its own.
          - {image: "rockylinux:8", run: demo LAB_BUILDER=ctl}
          - {image: "rockylinux:9", run: demo}
          - {image: "ubuntu:24.04", run: demo}
    steps:
      - uses: actions/checkout@v4
      - run: make ${{ matrix.run }} LAB_IMAGE=${{ matrix.image }}
