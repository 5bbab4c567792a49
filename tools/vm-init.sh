#!/bin/sh
# The first process of ./dev vm's guest. It prints each report between marker lines.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t cgroup2 cgroup2 /sys/fs/cgroup
hostname example
export PATH="/opt/tbench/bin:$PATH"

show() {
	name=$1
	shift
	"$@" >/tmp/shown
	echo "BEGIN $name"
	gzip </tmp/shown | base64
	echo "END $name"
}

show free tbench probe --json --workers 2
show utf16 tbench show --json /utf16.json

cd /sys/fs/cgroup || exit
echo '+cpu +cpuset +memory +pids' >cgroup.subtree_control
mkdir -p pod/job
echo '+cpu +cpuset +memory +pids' >pod/cgroup.subtree_control
echo '250000 100000' >pod/cpu.max
echo 40 >pod/pids.max
echo 0-5 >pod/job/cpuset.cpus
echo 512M >pod/job/memory.max
echo $$ >pod/job/cgroup.procs
cd /tmp || exit

show limited tbench probe --json --save saved
show replayed tbench probe --json --sysroot saved
show saved tar -cf - -C saved .
show refused tbench run launch --json --threads 64 --rounds 1 --axis pool=steal

# Emulated CPUs are slow, so only a small quota is sure to be reached.
echo '20000 100000' >/sys/fs/cgroup/pod/cpu.max
show throttled tbench run gemm --json --backend cpu --threads 1,4 --rounds 1 --axis size=64 \
	--axis dtype=f32
poweroff -f
