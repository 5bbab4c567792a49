executable('bare_gemm', 'bare_gemm.c', dependencies: cc.find_library('dl', required: false))
