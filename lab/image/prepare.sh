#!/bin/sh
# Turn a distribution's base image into a bare cluster host: systemd, SSH, two accounts and MPI, but no Slurm.
set -eu

if command -v apt-get >/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        systemd systemd-sysv dbus python3 openssh-server sudo iproute2 procps python3-mpi4py
    apt-get clean
    rm -f /usr/sbin/policy-rc.d
    mpi_environment=:
else
    dnf install --assumeyes dnf-plugins-core
    dnf install --assumeyes --enablerepo="$(dnf repolist --all | awk '$1 ~ /^(powertools|crb)$/ {print $1}')" \
        systemd dbus python3 openssh-server sudo iproute procps-ng hostname python3-mpi4py-openmpi
    dnf clean all
    mpi_environment='. /etc/profile.d/modules.sh; module load mpi'
    ssh-keygen -A
    systemctl enable sshd
fi

useradd --uid 1500 --home-dir /shared/alice --no-create-home --shell /bin/bash alice
useradd --uid 1501 --create-home --shell /bin/bash operator1
echo 'operator1 ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/operator1

install -m 0755 /tmp/image/boot.sh /usr/local/sbin/lab-boot
install -m 0644 /tmp/image/mpi_sum.py /usr/local/lib/mpi_sum.py
printf '#!/bin/bash\n%s\nexec python3 /usr/local/lib/mpi_sum.py\n' "$mpi_environment" >/usr/local/bin/mpi-sum
chmod 0755 /usr/local/bin/mpi-sum

# These would reach the machine that runs the containers, or hold up logins.
for unit in systemd-sysctl.service systemd-binfmt.service systemd-modules-load.service systemd-udevd.service \
    systemd-udev-trigger.service systemd-timesyncd.service proc-sys-fs-binfmt_misc.automount sys-kernel-config.mount \
    sys-kernel-debug.mount sys-kernel-tracing.mount getty.target console-getty.service systemd-user-sessions.service \
    apt-daily.timer apt-daily-upgrade.timer fstrim.timer; do
    ln -sf /dev/null "/etc/systemd/system/$unit"
done
sed -i /pam_nologin/d /etc/pam.d/sshd
