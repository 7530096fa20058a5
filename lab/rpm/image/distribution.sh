#!/bin/sh
# Signed stand-ins for the repositories of Enterprise Linux, EPEL and CUDA, under their real names.
# The RPMs are empty, but for a few files: they let dnf and rpmbuild check dependencies as usual.
set -eu

export GNUPGHOME=/tmp/gnupg
mkdir -m 0700 $GNUPGHOME
mkdir /srv/el
gpg --batch --passphrase '' --quick-generate-key 'Lab Linux' rsa2048 sign never
gpg --armor --export >/srv/el/key.asc

repository_file() {
    printf '[%s]\nname=%s\nbaseurl=file:///srv/el/%s\ngpgcheck=1\ngpgkey=file:///srv/el/key.asc\nenabled=%s\n' "$1" "$1" "$1" "$2"
}

# package NAME VERSION [SPEC LINE...]
package() {
    printf '%%package -n %s\nVersion: %s\nSummary: Stand-in\nAutoReqProv: no\n' "$1" "$2"
    name=$1
    shift 2
    printf '%s\n' "$@" "%description -n $name" "%files -n $name"
}

empty() {
    for name in "$@"; do package "$name" 20; done
}

# publish NAME, with the packages on standard input and their files in /tmp/payload
publish() {
    mkdir -p /tmp/payload
    {
        printf 'Name: stand-ins\nVersion: 1\nRelease: 1%%{?dist}\nSummary: Stand-ins\nLicense: none\n%%description\n'
        printf '%%install\ncp -a /tmp/payload/. %%{buildroot}\n'
        cat
    } >/tmp/stand-ins.spec
    rpmbuild --quiet -bb --define "_rpmdir /srv/el/$1" --define '__os_install_post %{nil}' /tmp/stand-ins.spec
    rpmsign --define '_gpg_name Lab Linux' --addsign /srv/el/"$1"/*/*.rpm >/dev/null 2>&1
    createrepo_c --quiet "/srv/el/$1"
    rm -r /tmp/payload
}

mkdir -p /tmp/payload/etc/yum.repos.d
mkdir -p /tmp/payload/usr/bin
ln -s ../libexec/lab-python /tmp/payload/usr/bin/python3.12
repository_file epel 1 >/tmp/payload/etc/yum.repos.d/epel.repo
{
    libraries=$(find -L /usr/lib/*-linux-gnu/ -maxdepth 1 -name '*.so.*' | /usr/lib/rpm/elfdeps --provides | grep -v libjwt | sort -u)
    package lab-base 1 "Provides: $(echo $libraries) rtld(GNU_HASH) systemd /bin/sh /bin/bash /usr/bin/bash /usr/bin/perl /usr/bin/env /usr/bin/pkg-config"
    printf '%%transfiletriggerin -n lab-base -- /usr/lib64\nldconfig\n'
    package epel-release 9
    echo /etc/yum.repos.d/epel.repo
    package perl-ExtUtils-MakeMaker 7 'Provides: perl(ExtUtils::MakeMaker)'
    package hwloc-devel 2 'Provides: pkgconfig(hwloc)'
    package numactl-devel 2 'Provides: pkgconfig(numa)'
    package dbus-devel 1 'Provides: pkgconfig(dbus-1)'
    package munge 0.5.13 'Requires: munge-libs'
    package pmix 3.2.3
    package lab-tool 1 'Provides: lab-alias'
    package python3.12 3.12
    echo /usr/bin/python3.12
    empty autoconf automake bash-completion binutils bzip2 cpio createrepo_c dnf-plugins-core gcc gnupg2 gzip \
        kernel-headers libevent-devel libyaml logrotate lz4-devel make munge-libs pam-devel patch perl perl-devel pkgconf \
        python3 python3-devel readline-devel rpm-build rpm-sign tar xz zlib-devel
} | publish baseos

{
    package lua-devel 5.4.4 'Provides: pkgconfig(lua) = 5.4.4'
    package json-c-devel 0.14 'Provides: pkgconfig(json-c)'
    empty http-parser-devel libyaml-devel mariadb-devel munge-devel
} | publish crb

# EPEL's Slurm is given a higher version than any build, so that only a pin keeps it out.
{
    package libjwt 1.12.1 "Provides: $(echo /usr/lib/*-linux-gnu/libjwt.so.* | tr ' ' '\n' | /usr/lib/rpm/elfdeps --provides | sort -u | xargs)"
    package libjwt-devel 1.12.1 'Requires: libjwt'
    for name in slurm slurm-slurmd slurm-slurmctld pmix pmix-devel; do package $name 99; done
    package slurm-gui 99 'Requires: slurm = 99'
} | publish epel

mkdir -p /tmp/payload/usr/local/cuda-12.9
cp -a /tmp/recipes/nvml /tmp/payload/usr/local/cuda-12.9/targets
{
    package cuda-nvml-devel-12-9 12.9.79
    echo /usr/local/cuda-12.9
} | publish cuda

{ repository_file baseos 1; repository_file crb 0; } >/etc/yum.repos.d/lab.repo
dnf install --assumeyes --quiet lab-base
dnf clean all
gpgconf --kill gpg-agent
