#!/bin/sh
# Make sure that this machine has what the lab needs, and a Docker engine that answers.
set -eu

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
PATH=$PATH:/usr/sbin:/sbin

missing=
need() { # PACKAGE TEST...
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}
need python3-venv python3 -c 'import ensurepip'
need openssh-client command -v ssh-keygen
docker info >/dev/null 2>&1 || need docker.io command -v dockerd
case ${LAB_IMAGE:-trixie} in
trixie | bookworm)
    need mmdebstrap command -v mmdebstrap
    need apt-utils command -v apt-ftparchive
    need debian-archive-keyring test -e /usr/share/keyrings/debian-archive-keyring.gpg
    ;;
esac
need gpg command -v gpg

if [ -n "$missing" ]; then
    if ! command -v apt-get >/dev/null; then
        echo "Please install what Debian calls:$missing" >&2
        echo "With LAB_IMAGE=debian:13 the lab pulls its image, and needs none of Debian's own tools." >&2
        exit 1
    fi
    echo "Installing the system packages that are missing:$missing"
    # One of the machine's other sources may be out of reach.
    $as_root apt-get update -qq || true
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes -qq $missing
fi

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "The lab needs Python 3.11 or later as python3, but this is $(python3 --version)." >&2
    exit 1
fi

docker info >/dev/null 2>&1 && exit 0
if ! $as_root docker info >/dev/null 2>&1; then
    echo "No Docker engine answers: starting one."
    if [ -d /run/systemd/system ]; then
        $as_root systemctl start docker
    else
        $as_root sh -c 'setsid dockerd </dev/null >/var/log/dockerd.log 2>&1 &'
    fi
    for _ in $(seq 60); do
        $as_root docker info >/dev/null 2>&1 && break
        sleep 1
    done
fi
if ! $as_root docker info >/dev/null; then
    echo "Docker did not start. See journalctl -u docker, or /var/log/dockerd.log." >&2
    exit 1
elif ! docker info >/dev/null 2>&1; then
    echo "Docker runs, but not for you. Run: sudo usermod -aG docker $(id -un) && newgrp docker" >&2
    exit 1
fi
