# shellcheck shell=sh
# Sourced by the scripts that set a machine up. Package names are Debian's and Ubuntu's.

BUILD_PACKAGES='gcc libc6-dev make pkg-config libglib2.0-dev libgsl-dev libcjson-dev libarchive-dev
    libmurmurhash-dev libcsv-dev zlib1g-dev'
DEMO_PACKAGES="$BUILD_PACKAGES gnuplot-nox fonts-dejavu-core"
# shellcheck disable=SC2034 # for the scripts that source this
TEST_PACKAGES="$DEMO_PACKAGES check libxml2-utils gzip zstd"

is_installed() {
    # Debian has three builds of gnuplot, and any will do.
    if [ "$1" = gnuplot-nox ] && command -v gnuplot >/dev/null; then return; fi
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the packages in $1 that are missing. Without apt, it only names them.
install_packages() {
    missing=
    for package in $1; do
        is_installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed for you. If the build fails," \
            "install your system's equivalents of:$missing" >&2
        return 0
    fi
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        echo "Packages are missing, and there is no sudo. As root, run: apt-get install$missing" >&2
        return 3
    fi
    echo "Installing missing packages:$missing" >&2
    as_root apt-get -qq -o DPkg::Lock::Timeout=300 update ||
        echo "Some package lists could not be fetched; trying with the rest." >&2
    # shellcheck disable=SC2086 # one word a package
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        install -y --no-install-recommends $missing >&2
}

make_on_all_cores() {
    make -s -j"$(getconf _NPROCESSORS_ONLN)" "$@"
}
