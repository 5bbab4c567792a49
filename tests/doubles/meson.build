doubles = [
  shared_module('faulty_blas', 'faulty_blas.c'),
  shared_module('wheel_blas', 'faulty_blas.c', c_args: '-DWHEEL'),
]
subdir('cuda')
