#!/bin/sh
# Start systemd on a cgroup tree of the container's own.
set -eu

umount --recursive /sys/fs/cgroup
mount -t cgroup2 cgroup2 /sys/fs/cgroup
install -d -o alice -g alice /shared/alice
for account in root operator1; do
    home=$(getent passwd $account | cut -d: -f6)
    install -d -m 0700 -o $account "$home/.ssh"
    echo "${LAB_SSH_KEY:-}" >"$home/.ssh/authorized_keys"
done
exec /usr/lib/systemd/systemd
