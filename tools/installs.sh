#!/usr/bin/env bash
# Runs the main job from every way of installing: as an ordinary user, away from the checkout, and
# after the prefix has been moved. The archive and the clone hold what is committed.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need "${build_packages[@]}" git xz-utils
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 777 "$work"
cd "$work"
as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)

main_job() {
	mv "$1" "$1 moved"
	local tbench=("${as_user[@]}" "$work/$1 moved/bin/tbench")
	"${tbench[@]}" probe >/dev/null
	"${tbench[@]}" run launch gemm --threads 2 --rounds 1 --backend cpu --axis size=256 \
		--axis pool=steal,openmp,tbb -o "$1.json" >/dev/null
	iconv -f UTF-8 -t UTF-16 "$1.json" >"$1.utf16.json"
	"${tbench[@]}" compare "$1.json" "$1.utf16.json" >/dev/null
	echo "ok: $1"
}

install_from() {
	meson setup "$1/build" "$1" --prefix="$work/$2" -Dtests=disabled >/dev/null
	meson install -C "$1/build" --quiet >/dev/null
}

git clone --quiet "$root" source
install_from source clone
meson dist -C source/build --no-tests >/dev/null
mkdir unpacked bundle
tar -xf source/build/meson-dist/*.tar.xz -C unpacked --strip-components 1
install_from unpacked dist
rm -rf source unpacked
release=$work/host/releases/download/v$version
mkdir -p "$release"
"$root/tools/release.sh" "v$version" | xargs -d '\n' cp -t "$release"
(cd "$release" && sha256sum -- *.tar.gz >SHA256SUMS)
tar -xf "$release"/*.tar.gz -C bundle --strip-components 1
dpkg-deb -x "$release"/*.deb package
mv package/usr deb
for way in clone dist bundle deb; do
	main_job $way
done

# The CI services' scripts, which take the bundle for the tag and build the source for a branch.
for ref in "v$version" main; do
	git clone --quiet "file://$root" "ci-$ref"
	bin=$("ci-$ref/ci/install.sh" "file://$work/host" "$ref")
	env PATH="$bin:$PATH" TBENCH_JOB_{THREADS=1,COMMAND=true,OPTIONS=,ACCEPT=,KEEP=true} \
		"ci-$ref/ci/job.sh" >/dev/null
	rm .tbench/results/history.html .tbench/baselines/*.json
	echo "ok: the CI job, from $ref"
done
