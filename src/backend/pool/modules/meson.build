# Each real runtime is a module, so that the executable links none of them.
modules = []
module_dir = get_option('libdir') / 'tbench'
common = {
  'include_directories': source_root,
  'name_prefix': '',
  'name_suffix': 'so',
  'install': true,
  'install_dir': module_dir,
}

openmp = dependency('openmp', required: get_option('openmp'))
if openmp.found()
  modules += shared_module('openmp', 'openmp.c', dependencies: openmp, kwargs: common)
  # libomp also serves the calls that GCC emits.
  if cc.get_id() == 'gcc' and cc.has_link_argument('-l:libomp.so.5')
    modules += shared_module(
      'libomp', 'openmp.c', c_args: '-fopenmp', link_args: '-l:libomp.so.5', kwargs: common,
    )
  endif
endif

tbb = dependency('tbb', version: '>=2021', required: get_option('tbb'))
if (tbb.found() or get_option('aten')) and add_languages('cpp', native: false, required: false)
  if tbb.found()
    modules += shared_module(
      'tbb', 'tbb.cpp', dependencies: tbb, override_options: 'cpp_std=c++17', kwargs: common,
    )
  endif
  if get_option('aten')
    cpp = meson.get_compiler('cpp')
    modules += shared_module(
      'aten', 'aten.cpp',
      dependencies: [
        cpp.find_library('torch_cpu'), cpp.find_library('c10'),
        dependency('openmp', language: 'cpp'),
      ],
      override_options: 'cpp_std=c++17',
      kwargs: common,
    )
  endif
endif
