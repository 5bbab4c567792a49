#!/usr/bin/env bash
# Holds probe's predictions and exec's settings against real programs from conda-forge.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=tools/common.sh
. "$root/tools/common.sh"

need "${build_packages[@]}" "${test_packages[@]}"
build build
export TBENCH_ENVIRONMENTS=$root/build-runtimes

from_conda_forge "$TBENCH_ENVIRONMENTS/stack" python=3.12 pytorch-cpu mkl polars python-duckdb \
	pyarrow nodejs r-data.table
from_conda_forge "$TBENCH_ENVIRONMENTS/pthread" python=3.12 numpy joblib threadpoolctl \
	'libblas=*=*openblas' 'libopenblas=*=*pthreads*'
from_conda_forge "$TBENCH_ENVIRONMENTS/openmp" 'libopenblas=*=*openmp*'
from_conda_forge "$real_programs" "${real_program_packages[@]}"
run_slow_tests slow_runtimes.py
