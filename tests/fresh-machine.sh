#!/bin/sh
# As root: fresh-machine.sh PACKAGE.deb. On a minimal Debian 12, the package must run a scenario, and
# a clone's demo and tests must pass with nothing installed by hand.
set -eu
package=$(realpath "$1") root=$(realpath "$(dirname "$0")/..")
folder=$(mktemp -d)
trap 'rm -rf --one-file-system "$folder"' EXIT

inside() {
    machine=$1
    shift
    env -u MAKEFLAGS -u MAKELEVEL -u TMPDIR DEBIAN_FRONTEND=noninteractive LC_ALL=C \
        PATH=/usr/sbin:/usr/bin unshare --mount --pid --fork --root="$folder/$machine" \
        --mount-proc sh -ec "$*"
}

debootstrap --variant=minbase bookworm "$folder/source" >/dev/null
cp -a "$folder/source" "$folder/package"

cp "$package" "$folder/package/tenantsim.deb"
inside package 'apt-get -qq update; apt-get -qq install -y /tenantsim.deb >/dev/null;
    tenantsim init; tenantsim run scenario.json --report report.html; grep -q image/svg report.html'

git clone -q "file://$root" "$folder/source/tenantsim"
inside source 'cd tenantsim; scripts/demo.sh; scripts/test.sh'
echo "The package, the demo and the tests work on a fresh Debian."
