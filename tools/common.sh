# shellcheck shell=bash disable=SC2034,SC2154
# Shared by ./dev and the scripts here, which set $root to the checkout first.

version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" "$root/meson.build")

build_packages=(gcc g++ libc6-dev meson ninja-build pkg-config scdoc libhwloc-dev libcjson-dev
	libutf8proc-dev zlib1g-dev libdw-dev libelf-dev libiberty-dev libsqlite3-dev
	libopenblas0-pthread libopenblas0-openmp libtbb-dev)
case $(uname -m) in x86_64 | i?86) build_packages+=(libcpuid-dev) ;; esac
# So that every release has the same pools.
release_packages=(libomp-dev)
# For the bundle and the package at once, since one that comes later makes the build start again.
packaging_packages=("${build_packages[@]}" "${release_packages[@]}" patchelf dpkg-dev)
test_packages=(check python3-pytest python3-jsonschema python3-scipy python3-yaml git make curl
	libopenblas0-serial libblis4-openmp libomp-dev xz-utils libbenchmark-dev libbenchmark-tools
	musl-tools libblas3)
# These are large, so only CI installs them. Elsewhere, the tests that lack one of them skip.
if [ -n "${CI:-}" ]; then
	test_packages+=(chromium openmpi-bin python3-pytest-benchmark zsh fish)
fi

# What exec is measured on, from conda-forge. libgomp and OpenBLAS are what most wheels bring.
real_programs=$root/build-runtimes/programs
real_program_packages=(python=3.12 'pytorch=*=cpu_generic*' 'libblas=*=*openblas'
	'_openmp_mutex=*=*gnu' scikit-learn joblib dask distributed ray-core go)

# shellcheck disable=SC2034
language_packages=(go-nocgo openjdk nodejs rust)

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
	dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null | grep -q 'ok installed'
}

# What the build needs elsewhere. docs/installing.md says which lines have been tried.
say_packages() {
	cat >&2 <<'END'
The build needs these packages:
  Fedora       gcc gcc-c++ meson pkgconf hwloc-devel cjson-devel utf8proc-devel zlib-devel elfutils-devel sqlite-devel openblas-threads tbb-devel
  conda-forge  c-compiler cxx-compiler meson pkg-config libhwloc libxml2-devel cjson libutf8proc zlib elfutils liblzma-devel libsqlite libopenblas tbb-devel
  Homebrew     meson pkgconf hwloc cjson utf8proc openblas tbb
END
}

# Installs the Debian packages that are missing. Elsewhere it lists them and stops.
need() {
	[ -z "${TBENCH_NO_INSTALL:-}" ] || return 0
	if ! command -v apt-get >/dev/null; then
		echo "This is not Debian or Ubuntu, so nothing is installed for you." >&2
		say_packages
		echo "On Debian, this command takes: $*" >&2
		echo "Install them, and run this again with TBENCH_NO_INSTALL=1." >&2
		exit 3
	fi
	local package missing=()
	for package in "$@"; do
		is_installed "$package" || missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
		echo "Ask an administrator to run: apt-get install ${missing[*]}" >&2
		exit 3
	fi
	echo "Installing: ${missing[*]}" >&2
	as_root apt-get update -qq >&2
	# hwloc recommends plugins that look for GPUs and displays.
	as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
	# What was configured without these packages must look again.
	rm -f "$root"/build*/.options
	# Meson remembers that libomp was missing until a wipe, which keeps the folder's options.
	# If the wipe fails, so does the build that follows, and that one shows why.
	if [[ " ${missing[*]} " == *" libomp-dev "* && -f $root/build/build.ninja ]]; then
		meson setup --wipe "$root/build" "$root" >/dev/null || true
	fi
}

# from_conda_forge FOLDER PACKAGE...: installs them in a new environment, unless FOLDER exists.
from_conda_forge() {
	local folder=$1
	shift
	[ ! -d "$folder" ] || return 0
	if ! command -v micromamba >/dev/null; then
		echo "error: this check needs micromamba, with which it installs from conda-forge" >&2
		exit 3
	fi
	micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@"
}

# For the tests that Meson does not list, since they need such an environment.
run_slow_tests() {
	local log=$root/build/$1.log
	PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest -q -ra -p no:cacheprovider \
		"$root/tests/cli/$1" | tee "$log" || return
	if ! tail -n 1 "$log" | grep -q ' passed'; then
		echo "error: every test was skipped, for the reasons above, so nothing was checked" >&2
		return 3
	fi
}

# build FOLDER [MESON_OPTION...]: configures and compiles, quietly unless that fails.
build() {
	local folder=$root/$1 log sources status=0
	shift
	log=$(mktemp)
	sources=$(cd "$root" && find src -name '*.c' | sort)
	if [ ! -f "$folder/build.ninja" ]; then
		echo "Building in ${folder#"$root"/}/" >&2
		meson setup "$folder" "$root" "$@" >"$log" 2>&1 || status=$?
	elif [ ! -f "$folder/.options" ] || [ "$(cat "$folder/.sources" 2>/dev/null)" != "$sources" ] ||
		{ [ $# -gt 0 ] && [ "$(cat "$folder/.options")" != "$*" ]; }; then
		meson setup --reconfigure "$folder" "$root" "$@" >"$log" 2>&1 || status=$?
	fi
	if [ $status = 0 ]; then
		echo "$sources" >"$folder/.sources"
		[ $# = 0 ] && [ -f "$folder/.options" ] || echo "$*" >"$folder/.options"
		ninja -C "$folder" >"$log" 2>&1 || status=$?
	fi
	[ $status = 0 ] || cat "$log" >&2
	rm -f "$log"
	return $status
}

# Release 0.2.0, which the steadiness of this build is measured against.
build_old_release() {
	mkdir -p "$root/build-0.2.0"
	git -C "$root" archive badde2e | tar -x -C "$root/build-0.2.0"
	"$root/build-0.2.0/dev" build
}

# What the bundle and the package are made from.
build_release() {
	build build-release --prefix=/ --libdir=lib --buildtype=plain -Doptimization=2 -Dstrip=true \
		-Dtests=disabled
}

bundle_name() {
	echo "tbench-$version-linux-$(uname -m)"
}

install_release() {
	meson install -C "$root/build-release" --destdir "$1" --quiet --no-rebuild
}
