#!/bin/sh
# The programs and libraries that the empty RPMs of distribution.sh stand for.
set -eu

sed '1{p;s/^deb /deb-src /}' /etc/apt/sources.online >/etc/apt/sources.list
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    rpm dnf dnf-plugins-core createrepo-c gpg gpg-agent munge logrotate \
    gcc g++ make patch bzip2 cpio xz-utils pkgconf perl autoconf automake libtool flex dpkg-dev \
    libmunge-dev libreadline-dev libpam0g-dev libmariadb-dev-compat libhwloc-dev libnuma-dev liblua5.4-dev \
    libjwt-dev libyaml-dev libjson-c-dev libhttp-parser-dev libdbus-1-dev libevent-dev zlib1g-dev liblz4-dev
apt-get clean

# As after installing Enterprise Linux's munge: no key, and nothing enabled.
systemctl disable munge
rm /etc/munge/munge.key
