executable('bare_gemm', 'bare_gemm.c', dependencies: cc.find_library('dl', required: false))
executable('workload', 'workload.c', include_directories: source_root, dependencies: dependency('threads'))
