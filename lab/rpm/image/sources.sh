#!/bin/sh
# Debian's source tarballs are git snapshots; shape them like upstream's releases.
set -eu

mkdir /srv/sources /tmp/unpacked
cd /tmp/unpacked
apt-get source --download-only slurm-wlm pmix

mkdir slurm
tar --extract --file slurm-wlm_*.orig.tar.* --strip-components 1 --directory slurm
version=$(awk '$1 == "Version:" {print $2}' slurm/META)
mv slurm "slurm-$version"
tar --create --bzip2 --file /srv/sources/slurm.tar.bz2 "slurm-$version"

# One of Debian's patches supplies config/oac, a submodule.
dpkg-source --extract pmix_*.dsc pmix
cd pmix
rm -r debian .pc
sed -i 's/^greek=.*/greek=/' VERSION
sed -i '/^SUBDIRS/s/ docs//' Makefile.am
./autogen.pl --force
rm -rf autom4te.cache
version=$(sh config/pmix_get_version.sh VERSION --version)
sed -i "s/\$VERSION/$version/" contrib/pmix.spec
cd ..
mv pmix "pmix-$version"
tar --create --bzip2 --file /srv/sources/pmix.tar.bz2 "pmix-$version"

rm -r /tmp/unpacked
