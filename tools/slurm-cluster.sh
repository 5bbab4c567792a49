#!/usr/bin/env bash
# slurm-cluster.sh FOLDER COMMAND...: runs COMMAND beside a Slurm cluster of the nodes n1 to n6.
# ./dev slurm starts this in namespaces of its own, so the daemons see no network and end with it.
set -euo pipefail
work=$1
shift
nodes=6

ip link set lo up
# Names resolve only where there is an address besides 127.0.0.1.
ip address add 10.0.0.1/32 dev lo
hostname head
# Slurm must find no cgroups to change, and nothing of another Slurm.
mount -t tmpfs none /sys/fs/cgroup
mount -t tmpfs none /run
echo "10.0.0.1 head $(seq -s " " -f "n%g" $nodes)" >"$work/hosts"
mount --bind "$work/hosts" /etc/hosts

export SLURM_CONF=$work/slurm.conf
echo CgroupPlugin=cgroup/v1 >"$work/cgroup.conf"
cat >"$SLURM_CONF" <<END
ClusterName=tbench
SlurmctldHost=head
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool-%n
SlurmdPidFile=$work/%n.pid
SlurmctldPidFile=$work/head.pid
SlurmdLogFile=$work/%n.log
SlurmctldLogFile=$work/head.log
NodeName=n[1-$nodes] NodeHostname=n[1-$nodes] Port=[17001-1700$nodes] $(slurmd -C | grep -o 'CPUs=.*ThreadsPerCore=[0-9]*')
PartitionName=all Nodes=ALL Default=YES State=UP
END

slurmctld
for node in $(seq -f 'n%g' $nodes); do
	# shellcheck disable=SC2016 # the inner shell expands it
	unshare --uts sh -c 'hostname "$0" && exec slurmd -N "$0"' "$node"
done
while [ $SECONDS -lt 40 ]; do
	[ "$(timeout 5 sinfo --noheader --states=idle --format=%D)" != $nodes ] || exec "$@"
	sleep 1
done
echo "error: the nodes did not come up; see the logs in $work" >&2
exit 1
