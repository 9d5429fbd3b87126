#!/bin/sh
# docs.sh PREFIX [PAGE...] runs the sh blocks of each page, in order, in a copy of the checkout, with
# tenantsim installed under PREFIX. Any command that fails, fails the page.
set -eu
prefix=$1
shift
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- ./*.md docs/*.md
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export PATH="$prefix/bin:$PATH" PKG_CONFIG_PATH="$prefix/share/pkgconfig"
unset MAKEFLAGS MAKELEVEL

# CI runs make's targets and the set-up scripts itself, so here they need only exist. Nothing is
# installed on the machine.
commands_of() {
    echo 'make() { command make --dry-run "$@" >/dev/null; }; sudo() { :; }; alias apt-get=:'
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^ *```sh$/,/^ *```$/{/```/!p;}' "$1" |
        sed -E 's#^(\./)?(scripts/(demo|test)\.sh|\.ci/run).*#test -x \2#'
}

failed=0
for page; do
    [ -f "$page" ] || continue
    rm -rf "$folder/checkout"
    mkdir -p "$folder/checkout/build"
    tar --exclude=./build --exclude=./.git -cf - . | tar -xf - -C "$folder/checkout"
    cp "$prefix/bin/tenantsim" "$folder/checkout/build"
    commands_of "$page" >"$folder/page.sh"
    (cd "$folder/checkout" && sh -eux ../page.sh) </dev/null >"$folder/log" 2>&1 && continue
    failed=1
    echo "$page: a command failed:" >&2
    tail -n 12 "$folder/log" >&2
done
[ $failed = 0 ] && echo "Every command in the docs ran."
