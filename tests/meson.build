check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

sanitizer = get_option('b_sanitize')
test_env = {
  'TBENCH_BUILD': meson.project_build_root(),
  'TBENCH_SANITIZER': sanitizer,
  'CK_DEFAULT_TIMEOUT': '120',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  # GCC 12's leak check can crash on the thread-local data of a library that was loaded late.
  'ASAN_OPTIONS': 'intercept_tls_get_addr=0',
  'TSAN_OPTIONS': 'halt_on_error=1',
  'PYTHONDONTWRITEBYTECODE': '1',
}

subdir('fuzz')

# Each unit/test_NAME.c defines the suite that unit/main.c runs.
unit_tests = [
  'text', 'stats', 'pools', 'matrices', 'stream_pool', 'workspace', 'sysctl', 'watch', 'properties',
  'tally', 'choice', 'stack', 'account',
]
foreach name : unit_tests
  # The parsers start no thread, and under TSan their properties take minutes.
  if name == 'properties' and sanitizer == 'thread'
    continue
  endif
  program = executable(
    'test_' + name, 'unit/main.c', 'unit/test_@0@.c'.format(name), dependencies: [fuzz_targets, check],
  )
  test('unit-' + name, program, env: test_env, timeout: 600, suite: 'unit')
endforeach

subdir('model')
subdir('doubles')
subdir('helpers')

# Under emulation, ./dev arm64 runs the command line's tests itself.
if meson.is_cross_build()
  subdir_done()
endif

# The distribution's Python comes first: it is the one that its pytest package serves.
python = disabler()
foreach name : ['/usr/bin/python3', 'python3']
  candidate = find_program(name, required: false, native: true)
  if candidate.found()
    if run_command(candidate, '-c', 'import pytest, jsonschema', check: false).returncode() == 0
      python = candidate
      break
    endif
  endif
endforeach
if is_disabler(python)
  assert(not get_option('tests').enabled(), 'the tests need python3-pytest and python3-jsonschema')
  warning('no pytest or jsonschema: the tests of the command line are left out')
  subdir_done()
endif

# Each of these runs alone, so they stand together.
need_idle_cpus = ['cuda', 'command', 'watch', 'account', 'waits', 'history']
# The longest come next: one that started last would leave the other CPUs idle.
cli_tests = need_idle_cpus + [
  'judging', 'planning', 'extending', 'tune', 'one_decision', 'keeping', 'suite', 'secrets', 'ci_jobs',
  'usage', 'probe', 'machines', 'budget', 'settings', 'real_runtimes', 'run', 'faults', 'streams',
  'cuda_toolkit', 'advice', 'compare', 'gate', 'formats', 'import', 'manual', 'structure', 'skips',
  'card', 'launchers', 'odd_trees', 'gpu_node', 'gpu_figures', 'traces', 'speedup', 'server',
  'metrics', 'sweep_answer', 'files', 'processes', 'release', 'ceiling', 'given', 'runtime_rows',
  'readings', 'real_runs', 'hardware', 'profiles', 'nsight', 'ranks',
]
# These start few processes, which is what sanitizers slow most, so CI has time for them.
quick_tests = [
  'probe', 'budget', 'settings', 'advice', 'compare', 'gate', 'import', 'traces', 'odd_trees',
  'speedup', 'files', 'streams', 'secrets', 'readings', 'profiles', 'nsight', 'ranks',
]
# The others start no thread of tbench's own, or need runtimes that TSan cannot see into.
threaded_tests = ['run', 'streams', 'cuda']
foreach name : sanitizer == 'thread' ? threaded_tests : cli_tests
  test(
    name, python,
    args: ['-m', 'pytest', '-q', '-ra', '-p', 'no:cacheprovider', files('cli/test_@0@.py'.format(name))],
    env: test_env, depends: [tbench, modules, doubles, helpers], timeout: 600,
    suite: name in quick_tests ? ['cli', 'quick'] : 'cli',
    is_parallel: name not in need_idle_cpus,
  )
endforeach
