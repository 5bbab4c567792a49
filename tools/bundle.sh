#!/usr/bin/env bash
# Makes one relocatable archive for a node with no root and no network, and prints its path.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need "${packaging_packages[@]}"

build_release
name=$(bundle_name)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
bundle=$stage/$name
install_release "$bundle"
mkdir -p "$bundle"/{libexec,lib/glibc,share/licenses}
mv "$bundle/bin/tbench" "$bundle/libexec/"
install "$root/tools/bundle-wrapper.sh" "$bundle/bin/tbench"
cp -r "$root"/{README.md,CHANGELOG.md,LICENSE,docs} "$bundle/"

# Copies a library under the name that it is loaded by, with its package's licence.
add_library() {
	local package folder=lib real
	real=$(realpath "$1")
	package=$({ dpkg -S "$real" || dpkg -S "${real#/usr}"; } 2>/dev/null | head -n 1 | cut -d: -f1)
	[ "$package" != libc6 ] || folder=lib/glibc
	cp -L "$1" "$bundle/$folder/"
	cp -L "/usr/share/doc/$package/copyright" "$bundle/share/licenses/$package"
}

system=/usr/lib/$(gcc -print-multiarch)
# NVIDIA's libraries link the small ones of glibc, which must match the libc beside them.
wanted=("$system/openblas-pthread/libopenblas.so.0" "$system"/lib{dl.so.2,pthread.so.0,rt.so.1})
mapfile -t programs < <(find "$bundle/libexec" "$bundle/lib" -type f)
mapfile -t needed < <(ldd "${programs[@]}" "${wanted[0]}" | awk '$2 == "=>" { print $3 }' | sort -u)
for library in "${wanted[@]}" "${needed[@]}"; do
	add_library "$library"
done
cp -L "$(patchelf --print-interpreter "$bundle/libexec/tbench")" "$bundle/lib/glibc/ld.so"
getconf GNU_LIBC_VERSION | cut -d. -f2 >"$bundle/lib/glibc/minor-version"

# glibc's iconv loads UTF-16 from a module, which must match the libc beside it.
cp "$system/gconv/UTF-16.so" "$bundle/lib/glibc/"
printf 'module %s// INTERNAL UTF-16 1\n' UTF-16LE UTF-16BE >"$bundle/lib/glibc/gconv-modules"
install -s "$root/build-release/tools/libbundle-gconv.so" "$bundle/lib/glibc/"

# RPATH, unlike RUNPATH, comes before LD_LIBRARY_PATH and also serves the libraries' own needs.
# shellcheck disable=SC2016
patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$bundle/libexec/tbench"

archive=$root/build-release/$name.tar.gz
tar -C "$stage" --owner=0 --group=0 -czf "$archive" "$name"
if [ "$(stat -c %s "$archive")" -ge $((40 << 20)) ]; then
	echo "error: $archive is over 40 MiB" >&2
	exit 3
fi
echo "$archive"
