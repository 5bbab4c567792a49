project(
  'tbench', 'c',
  version: '0.3.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
system = host_machine.system()

add_project_arguments(
  '-D_GNU_SOURCE', '-D_DARWIN_C_SOURCE', '-DTB_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    # A tight loop's speed depends on its alignment, which other code must not be able to change.
    '-falign-functions=64',
    '-Wshadow', '-Wformat=2', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', '-Wundef',
    '-Wwrite-strings', '-Wpointer-arith',
    # Table rows leave their optional fields out.
    '-Wno-missing-field-initializers',
    # TSan cannot see fences; the data that they order is also published by releases.
    '-Wno-tsan',
  ),
  language: 'c',
)

# No BLAS, OpenMP, C++ or CUDA library belongs here: child processes load them at run time.
dependencies = [
  dependency('hwloc', version: '>=2.4'),
  dependency('libcjson', version: '>=1.7.13'),
  dependency('libutf8proc'),
  dependency('zlib'),
  # Part of the C library on Linux, and a library of its own on macOS.
  dependency('iconv'),
  dependency('threads'),
  cc.find_library('m', required: false),
  cc.find_library('dl', required: false),
]
# For the stacks and names of a watched program. watch runs only on Linux.
if system == 'linux'
  dependencies += [dependency('libdw'), dependency('libelf')]
  libiberty = cc.find_library(
    'iberty', has_headers: 'libiberty/demangle.h', required: get_option('libiberty'),
  )
  if libiberty.found()
    dependencies += libiberty
    add_project_arguments('-DTB_HAVE_LIBIBERTY', language: 'c')
  endif
endif
sqlite = dependency('sqlite3', version: '>=3.31', required: get_option('sqlite'))
if sqlite.found()
  dependencies += sqlite
  add_project_arguments('-DTB_HAVE_SQLITE', language: 'c')
endif
libcpuid = dependency('libcpuid', required: get_option('libcpuid'))
if libcpuid.found() and host_machine.cpu_family() in ['x86', 'x86_64']
  dependencies += libcpuid
  add_project_arguments('-DTB_HAVE_LIBCPUID', language: 'c')
endif

# Relative to the executable, so that an installed prefix can be moved.
to_prefix = ''
foreach part : get_option('bindir').split('/')
  to_prefix += '../'
endforeach
add_project_arguments(
  '-DTB_MODULE_DIR="@0@"'.format(to_prefix / get_option('libdir') / 'tbench'), language: 'c',
)

subdir('src')

tbench = executable('tbench', main_source, dependencies: core, install: true)

subdir('data')
subdir('man')
subdir('tools')
subdir('tests')
