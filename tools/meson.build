dl = cc.find_library('dl', required: false)
executable('bare_gemm', 'bare_gemm.c', dependencies: dl)
executable('workload', 'workload.c', include_directories: source_root, dependencies: dependency('threads'))
executable('team', 'team.c', dependencies: core)
tables_tool = executable('tables', 'tables.c', dependencies: core)
if system == 'linux'
  shared_module('bundle-gconv', 'bundle_gconv.c', dependencies: dl)
endif
