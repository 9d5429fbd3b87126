#!/bin/sh
# For make: install.sh install|uninstall BUILD VERSION, with PREFIX and DESTDIR in the environment.
set -eu
action=$1 build=$2 version=$3
root=$DESTDIR$PREFIX

# A mode, a file and its place under the prefix.
place() {
    if [ "$action" = install ]; then
        mkdir -p "$(dirname "$root/$3")"
        install -m "$1" "$2" "$root/$3"
    else
        rm -f "$root/$3"
    fi
}

umask 022
place 755 "$build/tenantsim" bin/tenantsim
place 755 scripts/slurm-sweep.sh bin/tenantsim-slurm-sweep
place 644 sim/tenantsim.h include/tenantsim.h
place 644 "$build/tenantsim.1" share/man/man1/tenantsim.1
place 644 "$build/scenario.schema.json" share/tenantsim/scenario.schema.json
place 644 /dev/stdin share/pkgconfig/tenantsim.pc <<END
prefix=$(printf '%s' "$PREFIX" | sed 's/ /\\ /g')
includedir=\${prefix}/include

Name: tenantsim
Description: The header for tenantsim's plug-in models
Version: $version
Cflags: -I\${includedir}
Libs: -lm
END
find scenarios models/examples -type f | while read -r file; do
    place 644 "$file" "share/tenantsim/${file#models/}"
done
find ./*.md docs -type f 2>/dev/null | while read -r file; do
    place 644 "$file" "share/doc/tenantsim/$file"
done

if [ "$action" = uninstall ]; then
    for own in "$root/share/tenantsim" "$root/share/doc/tenantsim"; do
        [ ! -d "$own" ] || find "$own" -depth -type d -empty -delete
    done
fi
