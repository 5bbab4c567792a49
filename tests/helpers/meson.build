helpers = [
  executable('advise', 'advise.c', dependencies: core),
  executable('landscape', '../simulation/landscape.c', dependencies: core),
  executable('plan', 'plan.c', dependencies: core),
  executable('simulate', '../simulation/simulate.c', '../simulation/world.c', dependencies: core),
  tables_tool,
]
if openmp.found() and system == 'linux'
  foreach name : ['patient', 'planted', 'refuse', 'stages', 'waits']
    helpers += executable(
      name, name + '.c',
      include_directories: source_root, override_options: ['b_sanitize=none', 'optimization=2'],
      dependencies: [openmp, dependency('threads'), cc.find_library('dl', required: false)],
    )
  endforeach
endif

soak = executable('soak', 'soak.c', dependencies: core)
foreach name : ['steal', 'fifo', 'streams']
  test('soak-' + name, soak, args: [name, '300000'], env: test_env, timeout: 600, suite: 'unit')
endforeach
