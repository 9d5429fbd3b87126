#!/bin/sh
# Installs what is missing, builds tenantsim, and compares the three phases on the same traffic.
set -eu
cd "$(dirname "$0")/.."
. scripts/packages.sh

name=habitat
out=build/demo

install_packages "$DEMO_PACKAGES"
echo "Building build/tenantsim" >&2
make_on_all_cores all
mkdir -p "$out"
build/tenantsim run "scenarios/$name.json" -o "$out/$name.json"
build/tenantsim plot "$out/$name.json" -o "$out/graphs" >/dev/null
build/tenantsim report "$out/$name.json" -o "$out/$name.html" >/dev/null
printf '\nResult: %s\nGraphs: %s\nReport: %s\n' "$out/$name.json" "$out/graphs" "$out/$name.html"
