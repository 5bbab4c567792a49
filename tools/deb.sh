#!/usr/bin/env bash
# Makes a Debian package, and prints its path.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need "${packaging_packages[@]}"

build_release
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage"/{debian,root/DEBIAN,root/usr/share/doc/tbench}
install_release "$stage/root/usr"
cd "$stage"
cp -r "$root"/{README.md,CHANGELOG.md,docs} root/usr/share/doc/tbench/
cp "$root/LICENSE" root/usr/share/doc/tbench/copyright
mv root/usr/share/zsh/{site-functions,vendor-completions}
gzip -9n root/usr/share/man/man?/*
touch debian/control

cat >root/DEBIAN/control <<END
Package: tbench
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The tbench authors
Section: devel
Priority: optional
Depends: $(dpkg-shlibdeps -O root/usr/bin/tbench | cut -d= -f2-), libopenblas0-pthread
Recommends: libgomp1, libopenblas0-openmp, libtbb12
Suggests: libomp5
Conflicts: dbench
Description: benchmarks and diagnoses thread and stream behaviour
 It says how many threads and streams to use, why a program is not getting
 faster, and whether a change made it slower.
 .
 The dbench package has an unrelated /usr/bin/tbench, so the two conflict.
END
package=$root/build-release/tbench_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group --build root "$package" >/dev/null
echo "$package"
