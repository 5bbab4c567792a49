#!/bin/sh
# Measures this node's GPUs, tests every CUDA path of tbench, compares with PyTorch, and measures the
# CPUs. Whatever happens it ends within 8 minutes, and leaves one folder of reports.
# Usage: tbench-gpu-check [--checks-only] [--device N] [--folder DIR] [--seconds N] [OPTION...]
# Without --device it tests every GPU, and measures the first most closely.
# The other options go to each "tbench run"; --cuda-path DIR is the usual one.
set -u
bin=$(dirname "$(readlink -f "$0")")
tbench=$bin/tbench
checks_only=false device=all folder=gpu-check seconds=480 failed='' unfinished=''
# A step that is out of time gets this long to write what it has, and to end.
grace=6

left=$#
while [ "$left" -gt 0 ]; do
	option=$1
	shift
	left=$((left - 1))
	case $option in
	--device | --folder | --seconds | --cuda-path)
		if [ "$left" = 0 ]; then
			echo "error: $option needs a value" >&2
			exit 2
		fi
		option=$option=$1
		shift
		left=$((left - 1))
		;;
	esac
	case $option in
	--checks-only) checks_only=true ;;
	--device=*) device=${option#*=} ;;
	--folder=*) folder=${option#*=} ;;
	--seconds=*) seconds=${option#*=} ;;
	--cuda-path=*) export TBENCH_CUDA_PATH="${option#*=}${TBENCH_CUDA_PATH:+:$TBENCH_CUDA_PATH}" ;;
	*) set -- "$@" "$option" ;;
	esac
done
case $seconds in '' | *[!0-9]* | 0*)
	echo "error: --seconds needs a whole number, such as 480" >&2
	exit 2
	;;
esac
deadline=$(($(date +%s) + seconds - grace - 1))
mkdir -p -- "$folder" || exit 3

# step NAME SECONDS COMMAND...: the outer timeout returns even if the driver never lets go.
step() {
	name=$1 limit=$((deadline - $(date +%s)))
	[ "$limit" -le "$2" ] || limit=$2
	shift 2
	if [ "$limit" -le 0 ]; then
		unfinished="$unfinished $name"
		return
	fi
	echo "== $name"
	timeout --foreground -s KILL $((limit + grace)) \
		timeout --foreground -s INT -k $((grace - 2)) "$limit" "$@" >"$folder/$name.txt" </dev/null
	case $? in
	0) ;;
	124 | 137) unfinished="$unfinished $name" ;;
	*) failed="$failed $name" ;;
	esac
	cat "$folder/$name.txt"
}

on_gpu() {
	name=gpu-$1 limit=$2 which=$3
	shift 3
	step "$name" "$limit" "$tbench" run --backend cuda --axis "device=$which" \
		-o "$folder/$name.json" "$@"
}

finish() {
	echo "The reports are in $folder."
	[ -z "$unfinished" ] || echo "Out of time:$unfinished" >&2
	# The last steps only use up the time that is left.
	case $unfinished in *probe* | *gpu-main* | *gpu-check*) failed="$failed (out of time)" ;; esac
	if [ -n "$failed" ]; then
		echo "FAILED:$failed" >&2
		exit 3
	fi
	echo "All GPU checks passed."
	exit 0
}

step probe 30 "$tbench" probe -o "$folder/probe.json"
if ! grep -qs '"available": true' "$folder/probe.json"; then
	failed="$failed (no GPU can be used)"
	finish
fi
if ! grep -q '"cublas_version": "' "$folder/probe.json"; then
	echo "cuBLAS is missing, so no product can run. Put a python3 with PyTorch or nvidia-cublas" >&2
	echo "first on the PATH, or give --cuda-path DIR. The other steps go on." >&2
fi
first=$device
[ "$first" != all ] || first=0

$checks_only || on_gpu main 110 "$first" gemm triad transfer --rounds 4 --threads 1 "$@"

# Each case checks its own answers, so one small round of every path is a test of it.
on_gpu check-driver 30 "$device" streams --rounds 1 --threads 1 --streams 1 --axis work=empty "$@"
on_gpu check-streams 60 "$device" streams --rounds 1 --threads 2 --streams 3 --axis priority=mixed \
	--axis stream=non-blocking,legacy --axis submit=launch,graph --axis wait=block \
	--axis size=32 --axis grain=256 --axis bytes=64Ki "$@"
on_gpu check-gemm 45 "$device" gemm --rounds 1 --axis size=48 "$@"
on_gpu check-memory 45 "$device" triad transfer workspace --rounds 1 --axis bytes=96Ki \
	--axis mode=cyclic "$@"
! $checks_only || finish

if timeout --foreground -s KILL 5 python3 -c \
	'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' 2>/dev/null; then
	step pytorch 110 python3 "$bin/../share/tbench/measure_gpu.py" "$tbench" "$first"
else
	echo "The python3 on the PATH has no PyTorch, so there is no comparison with it."
fi
step cpu 70 "$tbench" run --quick --backend cpu -o "$folder/cpu.json" "$@"

set -- streams --rounds 6 "$@"
on_gpu streams 90 "$first" "$@" --threads 1,4 --streams 1,4,32
on_gpu overlap 40 "$first" "$@" --threads 1 --streams 1,4 --axis work=spin --axis grain=256,256Ki \
	--axis blocks=1,full
on_gpu submit 40 "$first" "$@" --threads 1 --streams 4 --axis work=empty,spin \
	--axis stream=non-blocking,legacy --axis submit=launch,graph
on_gpu wait 50 "$first" "$@" --threads 1 --streams 4 --axis work=spin --axis wait=spin,yield,block
on_gpu queues 50 "$first" "$@" --threads 1 --streams 32 --axis work=spin \
	--env CUDA_DEVICE_MAX_CONNECTIONS=1,8,32
finish
