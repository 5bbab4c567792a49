#!/bin/sh
# The first process of ./dev vm exec's guest, which has four CPUs. It times programs under quotas.
/bin/busybox mount -t proc proc /proc
/bin/busybox mount -t sysfs sysfs /sys
/bin/busybox mount -t cgroup2 cgroup2 /sys/fs/cgroup
/bin/busybox mount -t devtmpfs dev /dev
/bin/busybox mkdir /dev/shm /sys/fs/cgroup/pod0 /sys/fs/cgroup/pod1
/bin/busybox mount -t tmpfs shm /dev/shm
/bin/busybox mount -t tmpfs tmp /tmp
export PATH=/bin HOME=/tmp
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control

# measure QUOTA PODS NAME...
measure() {
	echo "$2 at once, each with a quota of $1 of $(nproc) CPUs"
	echo "${1}00000 100000" | tee /sys/fs/cgroup/pod0/cpu.max >/sys/fs/cgroup/pod1/cpu.max
	shift
	/conda/bin/python /measure_exec.py /opt/tbench/bin/tbench /conda /programs 1 3 "$@" || poweroff -f
}

echo
echo BEGIN
measure 2 1 joblib_solve sklearn_search torch_train gofmt
echo 0 | tee /sys/devices/system/cpu/cpu2/online >/sys/devices/system/cpu/cpu3/online
measure 1 2 gofmt mask
echo END
poweroff -f
