#!/bin/sh
# Opens reports in Chromium, and fails if a graph does not load, text overlaps, a name is not shown
# as it is, or the page cannot be printed. Usage: tests/browser/run.sh [REPORT.html...]
set -eu
here=$(cd "$(dirname "$0")" && pwd)
tenantsim=${TENANTSIM:-$here/../../build/tenantsim}
browser=${CHROMIUM:-$(command -v chromium || command -v google-chrome || true)}
if [ -z "$browser" ]; then
    echo "The browser test needs Chromium: install the package chromium, or set CHROMIUM." >&2
    exit 3
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

browse() {
    # Chromium does not start as root with its sandbox on.
    [ "$(id -u)" -ne 0 ] || set -- --no-sandbox "$@"
    timeout 120 "$browser" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
        --disable-background-networking --disable-component-update \
        --user-data-dir="$work/profile" --allow-file-access-from-files "$@" 2>"$work/log"
}

if [ $# -eq 0 ]; then
    acceptance=$here/../acceptance
    "$tenantsim" run "$here/odd-names.json" --report "$work/odd-names.html"
    "$tenantsim" run "$acceptance/split-dilution.json" --seeds 3 --report "$work/seeds.html"
    "$tenantsim" run "$acceptance/noisy-neighbor.json" --set duration=1m --report "$work/calm.html"
    "$tenantsim" sweep "$acceptance/noisy-neighbor.json" --vary tenants.login.rate=100,240,600 \
        --seeds 2 -o "$work/sweep"
    "$tenantsim" report "$work/sweep" -o "$work/sweep.html"
    set -- "$work"/*.html
fi >/dev/null

status=0
for report; do
    page=file://$(realpath "$report")
    faults=$(browse --dump-dom "file://$here/inspect.html#$page" |
        awk '/<pre id="faults">/ { on = 1 } on { print } on && /<\/pre>/ { exit }' |
        sed 's/.*<pre id="faults">//; s/<\/pre>.*//')
    rm -f "$work/page.pdf"
    browse --print-to-pdf="$work/page.pdf" "$page" >/dev/null || cat "$work/log" >&2
    [ -s "$work/page.pdf" ] || faults="$faults; it does not print"
    echo "$(basename "$report"): $faults"
    [ "$faults" = "no faults" ] || status=1
done
exit "$status"
