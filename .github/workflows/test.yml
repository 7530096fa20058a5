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
      - run: .ci/run

  systems:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        image: ["rockylinux:8", "rockylinux:9", "ubuntu:24.04"]
    steps:
      - uses: actions/checkout@v4
      - run: make scenario LAB_IMAGE=${{ matrix.image }}
