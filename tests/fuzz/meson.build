fuzz_sources = ['targets.c', 'libfuzzer.c'] + (sqlite.found() ? ['export.c'] : [])
fuzz_targets = declare_dependency(
  link_with: static_library('fuzz', fuzz_sources, dependencies: core, pic: false),
  include_directories: include_directories('.'),
  dependencies: core,
)
if get_option('fuzz')
  executable('fuzzer', 'libfuzzer.c', dependencies: fuzz_targets, link_args: '-fsanitize=fuzzer')
endif
