#!/bin/sh
# The emulator and its guest share one root. Like any real node, the guest has pam_systemd.
set -eu

online="-o Dir::Etc::SourceList=/etc/apt/sources.online -o Dir::State::Lists=/tmp/lists"
mkdir -p /tmp/lists/partial
apt-get $online update
DEBIAN_FRONTEND=noninteractive apt-get $online install --yes --no-install-recommends \
    qemu-system-x86 e2fsprogs kmod libpam-systemd

# This kernel has NVMe and ext4 built in, so it needs no initrd, which its package would spend long on.
cd /tmp
kernel=$(apt-cache $online depends linux-image-cloud-amd64 | awk '$1 == "Depends:" {print $2}')
apt-get $online download "$kernel"
dpkg-deb --fsys-tarfile "$kernel"_*.deb | tar --extract --keep-directory-symlink --directory /
depmod "${kernel#linux-image-}"
apt-get clean
rm -r /tmp/*
