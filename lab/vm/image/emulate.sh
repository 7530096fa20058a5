#!/bin/sh
# Boot a copy of this container's root as a virtual machine, which takes over its name and its SSH and slurmd ports.
set -eu

for account in root operator1 alice; do
    home=$(getent passwd $account | cut -d: -f6)
    [ $account != alice ] || { home=/home/alice && usermod --home $home alice; }
    install -d -m 0700 -o $account "$home" "$home/.ssh"
    echo "$LAB_SSH_KEY" >"$home/.ssh/authorized_keys"
done

# Without what Docker has mounted over it.
mount --bind / /mnt
hostname >/mnt/etc/hostname
echo '127.0.0.1 localhost' >/mnt/etc/hosts
echo "10.0.2.15 $(hostname)" >>/mnt/etc/hosts
echo 'nameserver 10.0.2.3' >/mnt/etc/resolv.conf
rm -f /mnt/.dockerenv
mount -t tmpfs tmpfs /media
mkfs.ext4 -q -O ^has_journal -d /mnt /media/disk 3G

exec qemu-system-x86_64 -accel tcg -smp 2 -m 1024 -nodefaults -display none -serial stdio -no-reboot \
    -kernel /boot/vmlinuz-* \
    -append 'root=/dev/nvme0n1 rw rootwait console=ttyS0 quiet mitigations=off init=/usr/local/sbin/lab-guest-boot' \
    -drive file=/media/disk,format=raw,if=none,id=disk,cache=unsafe -device nvme,drive=disk,serial=lab \
    -nic user,model=virtio-net-pci,ipv6=off,hostfwd=tcp::22-:22,hostfwd=tcp::6818-:6818
