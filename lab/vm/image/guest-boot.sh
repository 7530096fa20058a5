#!/bin/sh
# The guest has no udev and no network manager. The addresses are those of QEMU's own network.
set -eu

export PATH=/usr/sbin:/usr/bin
modprobe --all virtio_pci virtio_net
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
ip route add default via 10.0.2.2
for unit in serial-getty@ systemd-random-seed e2scrub_reap; do
    ln -sf /dev/null "/etc/systemd/system/$unit.service"
done
exec /usr/lib/systemd/systemd
