#!/bin/sh
# For make: deb.sh STAGE VERSION OUTPUT-FOLDER packs an installation under STAGE/debian/tenantsim.
set -eu
version=$2 out=$(realpath "$3") architecture=$(dpkg --print-architecture)
cd "$1"
files=debian/tenantsim

umask 022
mkdir $files/DEBIAN
strip $files/usr/bin/tenantsim
gzip -9n $files/usr/share/man/man1/tenantsim.1
printf 'Source: tenantsim\n\nPackage: tenantsim\nArchitecture: any\n' >debian/control
libraries=$(dpkg-shlibdeps -O $files/usr/bin/tenantsim)
size_kb=$(du -sk $files | cut -f1)
cat >$files/DEBIAN/control <<END
Package: tenantsim
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-tenantsim maintainers} <${DEBEMAIL:-root@localhost}>
Installed-Size: $size_kb
Depends: ${libraries#shlibs:Depends=}
Recommends: gnuplot-nox | gnuplot, fonts-dejavu-core
Section: science
Priority: optional
Description: capacity simulator for tenants on a partitioned store
 Compares tenancy models on the same traffic, and says who would be throttled,
 when, why and at what cost. The program links GSL, and so falls under GPL-3.
END
dpkg-deb --root-owner-group --build $files "$out/tenantsim_${version}_$architecture.deb"
