helpers = [
  executable('advise', 'advise.c', dependencies: core),
  executable('plan', 'plan.c', dependencies: core),
    executable('simulate', '../simulation/simulate.c', '../simulation/world.c', dependencies: core),
  executable('tables', 'tables.c', dependencies: core),
]
if openmp.found() and system == 'linux'
  helpers += executable(
    'patient', 'patient.c',
    include_directories: source_root, override_options: 'b_sanitize=none',
    dependencies: [openmp, dependency('threads'), cc.find_library('dl', required: false)],
  )
endif

soak = executable('soak', 'soak.c', dependencies: core)
foreach name : ['steal', 'fifo', 'streams']
  test('soak-' + name, soak, args: [name, '300000'], env: test_env, timeout: 600, suite: 'unit')
endforeach
