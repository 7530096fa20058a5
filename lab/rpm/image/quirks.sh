#!/bin/sh
# Everything in which Debian differs from Enterprise Linux, so that the roles need not know.
set -eu

rm /etc/os-release /etc/debian_version
cat >/etc/os-release <<END
NAME="Lab Linux"
PRETTY_NAME="Debian 13 dressed as Enterprise Linux 9"
ID="lab"
ID_LIKE="rhel centos fedora"
VERSION_ID="9.6"
END

mkdir -p /etc/rpm /etc/dnf/vars /etc/yum.repos.d /usr/lib64/security /usr/share/bash-completion/completions
cat >/etc/rpm/macros.lab <<'END'
%_dbpath /var/lib/rpm
%dist .el9
%rhel 9
%_unitdir /usr/lib/systemd/system
%debug_package %{nil}
%_binary_payload w1.zstdio
%systemd_post() systemctl daemon-reload || :
%systemd_preun() if [ $1 -eq 0 ]; then systemctl disable --now %{*} || :; fi
%systemd_postun_with_restart() if [ $1 -ge 1 ]; then systemctl try-restart %{*} || :; fi
END
# Unoptimised, to halve the tests' compile.
echo "optflags: $(uname -m) -O0" >/etc/rpmrc
printf '[main]\ngpgcheck=1\nbest=True\nskip_if_unavailable=False\n' >/etc/dnf/dnf.conf
echo 9 >/etc/dnf/vars/releasever
rm /usr/lib/python3/dist-packages/dnf-plugins/local.py /usr/lib/python3/dist-packages/dnf-plugins/system_upgrade.py

# slurm.spec takes the man path of its Perl modules from here.
find /usr/lib -name Config_heavy.pl -exec sed -i "/^installsiteman3dir=/s|=.*|='/usr/local/share/man/man3'|" {} +
perl -V:installsiteman3dir | grep /share/

# With Debian's PMIx gone, MPI programs can only work through the one that is built.
dpkg --purge --force-depends libpmix2t64
rm /usr/bin/apt /usr/bin/apt-get
echo /usr/lib64 >/etc/ld.so.conf.d/lib64.conf
ldconfig
