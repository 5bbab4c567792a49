#!/usr/bin/env bash
# Cross-builds for arm64 Linux and runs the tests under qemu-user.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need "${build_packages[@]}" "${test_packages[@]}" gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
work=$root/build-arm64
sysroot=$work/sysroot
libraries=$sysroot/usr/lib/aarch64-linux-gnu

# With a package state of its own, so that this machine's stays as it is.
if [ ! -d "$work/gconv" ]; then
	mkdir -p "$work"/apt/{lists/partial,debs}
	apt=(apt-get -qq -o "Dir::State::Lists=$work/apt/lists" -o "Dir::Cache=$work/apt"
		-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null)
	"${apt[@]}" update
	(cd "$work/apt/debs" && "${apt[@]}" download libhwloc-dev libhwloc15 libudev1 libcjson-dev libcjson1 \
		libutf8proc-dev libutf8proc2 zlib1g-dev zlib1g libsqlite3-dev libsqlite3-0 libdw-dev libdw1 \
		libelf-dev libelf1 libiberty-dev liblzma-dev liblzma5 libbz2-1.0 \
		check libsubunit-dev libsubunit0 libopenblas0-pthread libgfortran5)
	# Some packages still put their libraries in /lib.
	mkdir -p "$sysroot/usr/lib"
	ln -sfn usr/lib "$sysroot/lib"
	for package in "$work"/apt/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$sysroot"
	done
	# The cross compiler's glibc lacks the modules that iconv loads.
	(cd "$work/apt" && "${apt[@]}" download libc6 && dpkg-deb -x libc6_*.deb libc6)
	mv "$work/apt/libc6/usr/lib/aarch64-linux-gnu/gconv" "$work/gconv"
fi

cat >"$work/emulate" <<END
#!/bin/sh
exec qemu-aarch64 -E "GCONV_PATH=$work/gconv" \\
	/usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1 --argv0 "\${AS:-\$1}" \\
	--library-path "/usr/aarch64-linux-gnu/lib:$libraries:$libraries/openblas-pthread" "\$@"
END
cat >"$work/cross.ini" <<END
[binaries]
c = 'aarch64-linux-gnu-gcc'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
exe_wrapper = '$work/emulate'
[properties]
sys_root = '$sysroot'
pkg_config_libdir = '$libraries/pkgconfig'
[built-in options]
c_args = ['-isystem$sysroot/usr/include', '-isystem$sysroot/usr/include/aarch64-linux-gnu']
c_link_args = ['-L$libraries', '-Wl,-rpath-link,$libraries']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
chmod +x "$work/emulate"
build build-arm64/build --cross-file "$work/cross.ini" -Dwerror=true -Dtbb=disabled
meson test -C "$work/build" --print-errorlogs --suite unit

# A wrapper in each program's place, through which tbench also starts its child processes.
mkdir -p "$work/tests/helpers"
ln -sfn build/src "$work/src"
ln -sfn ../build/tests/doubles "$work/tests/doubles"
for program in tbench tests/helpers/advise tests/helpers/plan; do
	# shellcheck disable=SC2016
	printf '#!/bin/sh\nAS=$0 exec "%s" "%s" "$@"\n' "$work/emulate" "$work/build/$program" >"$work/$program"
	chmod +x "$work/$program"
done
# Left out: what reads the executable, counts the emulator's threads, or loads this machine's libraries.
cd "$root/tests/cli"
TBENCH_BUILD=$work PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest -q -p no:cacheprovider \
	test_{usage,probe,budget,run,streams,advice,compare,gate}.py \
	-k 'not (links_no or outside_the_pool or records_the_library or serial_openblas or mpirun)'
"$work/tbench" run --backend cpu --threads 2 --rounds 1 --axis size=64 --axis bytes=1Mi --exclude callers >/dev/null
