# A folder includes only the folders above it.
sources = files(
  'util/alloc.c', 'util/cpuset.c', 'util/environment.c', 'util/error.c', 'util/file.c',
  'util/filter.c', 'util/index.c', 'util/json.c', 'util/list.c', 'util/number.c',
  'util/terminal.c', 'util/text.c', 'util/thread.c', 'util/unicode.c', 'util/write.c',

  'process/gang.c', 'process/proc_stat.c', 'process/signals.c', 'process/spawn.c',
  'process/usage.c', 'process/worker.c',

  'stats/overlap.c', 'stats/rank.c', 'stats/summary.c',

  'backend/blas.c', 'backend/blas_vendors.c', 'backend/cpu_queue.c', 'backend/cuda_device.c',
  'backend/cuda_load.c', 'backend/cuda_ops.c', 'backend/cuda_search.c', 'backend/deque.c',
  'backend/device_cpu.c', 'backend/fma.c', 'backend/idlers.c', 'backend/library.c',
  'backend/matrices.c', 'backend/pool_fifo.c', 'backend/pool_inline.c', 'backend/pool_steal.c',
  'backend/pools.c', 'backend/steal_region.c', 'backend/stream_pool.c', 'backend/workspace.c',

  'probe/budget.c', 'probe/cgroup.c', 'probe/cpuid_dump.c', 'probe/gpus.c',
  'probe/hwloc_reader.c', 'probe/kinds.c', 'probe/launcher.c', 'probe/limits.c',
  'probe/machine.c', 'probe/machine_json.c', 'probe/placement.c', 'probe/runtime_readers.c',
  'probe/runtime_table.c', 'probe/runtimes.c', 'probe/save.c', 'probe/shares.c', 'probe/sysctl.c',
  'probe/sysfs.c', 'probe/topology.c', 'probe/variables.c', 'probe/x86_identity.c',
  'probe/x86_topology.c',

  'report/baselines.c', 'report/best_over.c', 'report/charts.c', 'report/compare.c',
  'report/core_map.c', 'report/document.c', 'report/drift.c', 'report/escape.c', 'report/fleet.c',
  'report/format_csv.c', 'report/format_gbench.c', 'report/format_html.c', 'report/format_json.c',
  'report/format_junit.c', 'report/format_markdown.c', 'report/format_text.c',
  'report/format_trackers.c', 'report/formats.c', 'report/gate.c', 'report/id.c',
  'report/import.c', 'report/judge.c', 'report/pair_by.c', 'report/read.c', 'report/report.c',
  'report/series.c', 'report/traits.c', 'report/view.c', 'report/view_comparison.c',
  'report/view_probe.c', 'report/view_recommendations.c', 'report/view_results.c',
  'report/view_runtimes.c', 'report/view_watch.c',

  'advice/advice.c', 'advice/conditions.c', 'advice/defaults.c', 'advice/program.c',
  'advice/quality.c', 'advice/scaling.c', 'advice/streams.c', 'advice/suite.c',
  'advice/thread_counts.c', 'advice/variables.c', 'advice/watched_runtimes.c',
  'advice/watched_tree.c',

  'bench/bench.c', 'bench/bound_crew.c', 'bench/callers.c', 'bench/command.c', 'bench/crew.c',
  'bench/forkjoin.c', 'bench/gemm.c', 'bench/launch.c', 'bench/reference.c',
  'bench/stream_costs.c', 'bench/stream_rig.c', 'bench/stream_script.c', 'bench/stream_verify.c',
  'bench/streams.c', 'bench/triad.c', 'bench/use_blas.c', 'bench/use_device.c',
  'bench/use_pool.c', 'bench/wake.c', 'bench/workspace.c',

  'watch/look.c', 'watch/trace.c', 'watch/watch.c', 'watch/watch_json.c',

  'run/axis.c', 'run/case_cpus.c', 'run/conditions.c', 'run/metrics.c', 'run/observe.c',
  'run/plan.c', 'run/progress.c', 'run/runner.c', 'run/tally.c', 'run/until_settled.c',
  'run/worker_env.c',

  'cli/compare.c', 'cli/complete.c', 'cli/exec.c', 'cli/help.c', 'cli/input.c',
  'cli/option_values.c', 'cli/options.c', 'cli/output.c', 'cli/parse.c', 'cli/probe.c',
  'cli/run.c', 'cli/run_checks.c', 'cli/setup.c', 'cli/show.c', 'cli/watch.c',
)

# These have one file for each operating system.
foreach stem : ['probe/host', 'process/tree', 'process/usage', 'util/os', 'watch/inspect']
  sources += files('@0@_@1@.c'.format(stem, system))
endforeach

# Targets
foreach name, file : {'tb_cuda_kernels': 'backend/kernels.ptx', 'tb_page_style': 'report/page.css'}
  sources += custom_target(
    name,
    input: file,
    output: name + '.c',
    command: [find_program('../tools/embed.sh'), name, '@INPUT@'],
    capture: true,
  )
endforeach
main_source = files('cli/main.c')
source_root = include_directories('.')
core = declare_dependency(
  link_with: static_library('tbench', sources, dependencies: dependencies, pic: false),
  include_directories: source_root,
  dependencies: dependencies,
)

subdir('backend/modules')
