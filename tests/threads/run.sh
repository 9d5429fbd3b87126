#!/bin/sh
# Runs every command that uses threads, built with ThreadSanitizer as $1. Any race fails it.
set -eu
program=$(realpath "$1") root=$(realpath "$(dirname "$0")/../..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# GLib's own allocator hands memory between threads under locks that the sanitizer cannot see.
export G_SLICE=always-malloc TSAN_OPTIONS=halt_on_error=1

tenantsim() {
    "$program" "$@" >log 2>&1 || { echo "tenantsim $*" && cat log && exit 1; } >&2
}

acceptance=$root/tests/acceptance
for resolution in exact flow; do
    set -- --jobs 3 --resolution $resolution
    tenantsim check "$acceptance/shared-key.json" "$acceptance/load-split.json" "$@"
    tenantsim run "$root/scenarios/forgotten-launch.json" --set duration=20m --seeds 4 "$@"
    tenantsim plan "$acceptance/noisy-neighbor.json" --set duration=4m --seeds 2 --probes 1 "$@"
    tenantsim generate "$acceptance/shared-key.json" --set duration=20 -o trace.csv
    tenantsim replay trace.csv --seeds 3 -o result.json "$@"
    echo '{"trace": {"file": "trace.csv"}}' >traced.json
    for _ in fresh resumed; do
        tenantsim sweep traced.json --vary trace.scale=1,2,3 --seeds 2 -o sweep "$@"
    done
done
tenantsim fit trace.csv -o fitted.json
tenantsim report result.json -o report.html
echo "No data races."
