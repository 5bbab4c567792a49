#!/usr/bin/env bash
# install.sh REPOSITORY REF: installs the tbench of this checkout, and prints the folder for the PATH.
# If REF is a release's tag, it takes that release's bundle. Otherwise it builds the source.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
repository=${1%/}
ref=$2
release=${repository%.git}/releases/download/$ref
archive=$(bundle_name).tar.gz
prefix=$root/build-installed
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

download() {
	curl --fail --silent --show-error --location --retry 3 --max-time 300 \
		--output "$work/$1" --url "$release/$1"
}

has_bundle() {
	[ "$ref" = "v$version" ] && [ "$(uname -s)" = Linux ] && download "$archive" && download SHA256SUMS
}

install_bundle() {
	if ! (cd "$work" && grep -F " $archive" SHA256SUMS | sha256sum --check --status); then
		echo "error: $archive does not match the checksum of its release" >&2
		echo "  fix: run the job again, or name the tag's commit to build from source" >&2
		exit 3
	fi
	mkdir -p "$prefix"
	tar -xzf "$work/$archive" -C "$prefix" --strip-components 1 --no-same-owner
}

install_source() {
	echo "No release archive fits this ref and machine, so tbench is built from source." >&2
	if command -v apt-get >/dev/null; then
		need "${build_packages[@]}" "${release_packages[@]}"
	fi
	if ! build_release; then
		say_packages
		exit 3
	fi
	install_release "$prefix"
}

if [ ! -x "$prefix/bin/tbench" ]; then
	if has_bundle; then install_bundle; else install_source; fi
fi
"$prefix/bin/tbench" --version >&2
echo "$prefix/bin"
