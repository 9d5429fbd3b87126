#!/bin/sh
# Installs what is missing, builds tenantsim, and runs the tests. Arguments go to make.
set -eu
cd "$(dirname "$0")/.."
. scripts/packages.sh

install_packages "$TEST_PACKAGES"
make_on_all_cores --keep-going --output-sync=target "$@" check
echo "All tests passed."
