#!/bin/sh
# Starts the bundle's tbench: on the node's own glibc if that is new enough, else on the bundled one.
self=$(readlink -f "$0")
root=${self%/*/*}
read -r needed <"$root/lib/glibc/minor-version"
found=$(getconf GNU_LIBC_VERSION 2>/dev/null)
found=${found#glibc 2.}
if [ "${found%%.*}" -ge "$needed" ] 2>/dev/null; then
	exec "$root/libexec/tbench" "$@"
fi
# Not LD_LIBRARY_PATH, which would reach the user's own commands.
exec "$root/lib/glibc/ld.so" --argv0 "$self" --preload libbundle-gconv.so \
	--library-path "$root/lib/glibc${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$root/libexec/tbench" "$@"
