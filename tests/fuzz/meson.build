fuzz_targets = declare_dependency(
  link_with: static_library('fuzz', 'targets.c', 'libfuzzer.c', dependencies: core, pic: false),
  include_directories: include_directories('.'),
  dependencies: core,
)
if get_option('fuzz')
  executable('fuzzer', 'libfuzzer.c', dependencies: fuzz_targets, link_args: '-fsanitize=fuzzer')
endif
