# Every C file is built, so an addition needs no line here. Meson lists them again whenever one of
# these tables changes, and ./dev does whenever the list does.
tables = files(
  'advice/findings.def', 'backend/pool/pools.def', 'bench/benchmarks.def', 'render/formats.def',
  'report/import/importers.def', 'trace/sources.def', 'watch/languages.def',
)
sources = files(run_command('../tools/sources.sh', system, tables, check: true).stdout().split())

# These two are compiled in as strings.
foreach name, file : {'tb_cuda_kernels': 'backend/stream/kernels.ptx', 'tb_page_style': 'render/page.css'}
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

subdir('backend/pool/modules')
subdir('probe/runtimes/modules')
