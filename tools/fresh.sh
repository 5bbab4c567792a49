#!/usr/bin/env bash
# Tries the README's two commands, and the package, in a minimal Debian root. It needs root.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need debootstrap git
fresh=$root/build-fresh
rm -rf "$fresh"

# This machine's own mirror, reached in the same way.
# shellcheck disable=SC2016
read -r mirror release < <(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Label: Debian')
debootstrap --variant=minbase --include=ca-certificates "$release" "$fresh" "$mirror" >/dev/null
cp -r /etc/apt/apt.conf.d "$fresh/etc/apt/"
cp /etc/ssl/certs/ca-certificates.crt "$fresh/etc/ssl/certs/"
git clone --quiet "$root" "$fresh/tbench"
cp "$("$root/tools/deb.sh")" "$fresh/tbench.deb"

# The mounts end with the namespace, so removing the folder later cannot reach the real ones.
# shellcheck disable=SC2016
unshare --mount sh -ec 'for tree in proc sys dev; do mount --rbind "/$tree" "$0/$tree"; done
	exec chroot "$0" sh -ec "$1"' "$fresh" 'unset CI; cd /tbench
	./dev run --threads 2 --rounds 1 >/dev/null
	./dev test
	apt-get install -y -qq /tbench.deb >/dev/null
	tbench run launch --threads 2 --rounds 1'
