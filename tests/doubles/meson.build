doubles = [shared_module('faulty_blas', 'faulty_blas.c')]
subdir('cuda')
