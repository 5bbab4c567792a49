#!/usr/bin/env bash
# Checks probe against a real kernel: Debian's, under QEMU, with SMT, two NUMA nodes and a quota.
# The guest has only BusyBox and the bundle, so this also shows that the bundle needs nothing else.
# With the argument exec, it times real programs under quotas instead.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"
need qemu-system-x86 busybox-static cpio python3
work=$root/build-vm
mkdir -p "$work"
cd "$work"

if [ ! -f vmlinuz ]; then
	kernel=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends: linux-image/ { print $2 }')
	apt-get download -qq "$kernel"
	dpkg-deb --fsys-tarfile "$kernel"_*.deb | tar -xO --wildcards './boot/vmlinuz-*' >vmlinuz
fi

rm -rf guest
mkdir -p guest/{bin,dev,proc,sys,tmp,opt/tbench}
tar -xf "$("$root/tools/bundle.sh")" -C guest/opt/tbench --strip-components 1
cp /bin/busybox guest/bin/
ln -s busybox guest/bin/sh

if [ "${1:-}" = exec ]; then
	need e2fsprogs
	from_conda_forge "$real_programs" "${real_program_packages[@]}"
	cp -al "$real_programs" guest/conda
	cp -r "$root"/{tests/programs,tools/measure_exec.py} guest/
	cp "$root/tools/vm-exec-init.sh" guest/init
	for applet in $(busybox --list | grep -vx busybox); do ln -sf busybox "guest/bin/$applet"; done
	# conda's programs bring all but the C library.
	dpkg -L libc6 | grep -E '^(/usr)?/lib(64|/[^/]+)/[^/]+\.so' | xargs cp -L --parents -t guest
	rm -f disk
	mke2fs -q -t ext4 -d guest disk 5G
	qemu-system-x86_64 -nographic -no-reboot -nic none -m 6G -cpu Nehalem -smp 4 \
		-drive file=disk,format=raw,if=none,id=root -device nvme,drive=root,serial=0 \
		-kernel vmlinuz -append 'console=ttyS0 quiet panic=-1 root=/dev/nvme0n1 rw init=/init' \
		</dev/null | tee console.log | sed -un '/^BEGIN/,/^END/ { /^[A-Z]*\r$/!p }'
	rm -rf disk guest
	grep -aq ^END console.log
	exit
fi

cp "$root/tools/vm-init.sh" guest/init
iconv -f UTF-8 -t UTF-16 "$root/tests/data/report-v1.json" >guest/utf16.json
(cd guest && find . | cpio --quiet -o -H newc) >initrd

timeout 600 qemu-system-x86_64 -nographic -no-reboot -nic none -m 1G -cpu Nehalem \
	-smp 8,sockets=2,cores=2,threads=2 \
	-object memory-backend-ram,id=m0,size=512M -numa node,cpus=0-3,memdev=m0 \
	-object memory-backend-ram,id=m1,size=512M -numa node,cpus=4-7,memdev=m1 \
	-kernel vmlinuz -initrd initrd -append 'console=ttyS0 quiet panic=-1' </dev/null >console.log
python3 "$root/tools/vm_check.py" console.log
