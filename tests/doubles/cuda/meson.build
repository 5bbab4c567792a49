fake_cuda = shared_library(
  'cuda', 'driver.c', 'memory.c', 'streams.c', 'launch.c', 'ptx.c',
  soversion: 1, include_directories: source_root, dependencies: dependency('threads'),
)
doubles += fake_cuda
foreach name, soversion : {'cudnn': 9, 'cublas': 13}
  fake_library = shared_library(
    name, 'libraries.c',
    c_args: '-DFAKE_RELEASE=@0@'.format(soversion), override_options: 'optimization=3',
    soversion: soversion, include_directories: source_root, link_with: fake_cuda,
    dependencies: cc.find_library('m', required: false),
  )
  doubles += fake_library
endforeach
doubles += shared_library(
  'nvidia-ml', 'nvml.c', soversion: 1, include_directories: source_root, link_with: fake_cuda,
)

doubles += executable(
  'misuse', 'misuse.c',
  include_directories: source_root, link_with: [fake_cuda, fake_library],
  dependencies: dependency('threads'),
)
