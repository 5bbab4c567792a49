#!/bin/sh
# Starts the bundle's tbench: on the node's own glibc if that is new enough, else on the bundled one.
# The names have a prefix, since an assignment would change a variable that the user has exported.
tbench_self=$(readlink -f "$0")
tbench_root=${tbench_self%/*/*}
read -r tbench_needed <"$tbench_root/lib/glibc/minor-version"
tbench_found=$(getconf GNU_LIBC_VERSION 2>/dev/null)
tbench_found=${tbench_found#glibc 2.}
if [ "${tbench_found%%.*}" -ge "$tbench_needed" ] 2>/dev/null; then
	exec "$tbench_root/libexec/tbench" "$@"
fi
# Not LD_LIBRARY_PATH, which would reach the user's own commands.
exec "$tbench_root/lib/glibc/ld.so" --argv0 "$tbench_self" --preload libbundle-gconv.so \
	--library-path "$tbench_root/lib/glibc${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$tbench_root/libexec/tbench" "$@"
