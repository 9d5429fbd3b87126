#!/bin/sh
# Installs the last commit from a clone and from its package, deletes the clone, and uses each.
set -eu
root=$(realpath "$(dirname "$0")/..")
if [ ! -e "$root/.git" ]; then
    echo "skipped: the installation test needs a git checkout" >&2
    exit 0
fi
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
unset MAKEFLAGS MAKELEVEL

in_clone() {
    make -s -C clone -j"$(getconf _NPROCESSORS_ONLN)" CFLAGS=-O0 "$@"
}

git -c advice.detachedHead=false clone -q "file://$root" clone
in_clone install PREFIX="$folder/from clone"
in_clone deb dist >/dev/null
dpkg-deb --extract clone/build/*.deb package
dpkg-deb --field clone/build/*.deb Depends | grep -q libgsl
tar -xzf clone/build/*.tar.gz
diff -r -x .git -x build clone tenantsim-*/

in_clone install PREFIX=/opt/t DESTDIR="$folder/stage"
grep -qx prefix=/opt/t stage/opt/t/share/pkgconfig/tenantsim.pc
touch stage/opt/t/share/tenantsim/scenarios/mine.json
in_clone uninstall PREFIX=/opt/t DESTDIR="$folder/stage"
[ "$(find stage -type f)" = stage/opt/t/share/tenantsim/scenarios/mine.json ]
rm -rf clone tenantsim-*/

for prefix in "$folder/from clone" "$folder/package/usr"; do
    "$prefix/bin/tenantsim" run "$prefix/share/tenantsim/scenarios/shared-key.json" \
        --report report.html >/dev/null
    grep -q image/svg report.html
    rm report.html
    grep -q '"tenants"' "$prefix/share/tenantsim/scenario.schema.json"
    zcat -f "$prefix"/share/man/man1/tenantsim.1* | grep -qx '.SS sweep'
done

prefix="$folder/from clone"
eval "set -- $(PKG_CONFIG_PATH="$prefix/share/pkgconfig" pkg-config --cflags --libs tenantsim)"
cc -shared -fPIC "$prefix/share/tenantsim/examples/fair_shares.c" "$@" -o fair_shares.so
"$prefix/bin/tenantsim" run "$prefix/share/tenantsim/scenarios/shared-key.json" \
    --plugin ./fair_shares.so >/dev/null
echo "The installation and the package both work without the checkout."
