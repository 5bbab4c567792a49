#!/usr/bin/env bash
# Compiles and links the macOS path with zig cc, from conda-forge. Nothing is run.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need "${build_packages[@]}" llvm
work=$root/build-macos
mkdir -p "$work/include"
if ! command -v zig >/dev/null && [ ! -d "$work/zig" ]; then
	micromamba create -q -y -p "$work/zig" -c conda-forge zig
fi
PATH=$PATH:$work/zig/bin

# The libraries' headers are this machine's, and their symbols are left for the loader.
cp -r /usr/include/{hwloc,hwloc.h,cjson,utf8proc.h,zlib.h,zconf.h,sqlite3.h} \
	"/usr/include/$(gcc -print-multiarch)/hwloc" \
	"$work/include/"
"$root/tools/embed.sh" tb_cuda_kernels "$root/src/backend/stream/kernels.ptx" >"$work/kernels.c"
"$root/tools/embed.sh" tb_page_style "$root/src/render/page.css" >"$work/style.c"
cd "$root/src"
mapfile -t sources < <("$root/tools/sources.sh" darwin)
ZIG_GLOBAL_CACHE_DIR=$work/cache zig cc -target aarch64-macos -std=c11 -O1 -Wall -Wextra -Werror \
	-Wno-missing-field-initializers -D_DARWIN_C_SOURCE -DTB_VERSION='"0"' -DTB_MODULE_DIR='""' \
	-I"$root/src" -isystem "$work/include" "${sources[@]}" cli/main.c "$work"/*.c \
	-undefined dynamic_lookup -o "$work/tbench"
if llvm-nm -u "$work/tbench" | grep _tb_; then
	echo "error: the macOS path lacks those functions" >&2
	exit 3
fi
echo "ok: the macOS path compiles"
