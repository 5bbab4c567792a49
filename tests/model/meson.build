# The steal pool's own source, compiled against shims/ so that the model checker runs its atomics.
# It starts no real thread, so TSan has nothing to look at.
if sanitizer != 'thread'
  program = executable(
    'test_steal_model', '../unit/main.c', 'test_steal_model.c', 'model.c', 'os.c',
    '../../src/backend/pool/deque.c', '../../src/backend/pool/idlers.c',
    '../../src/backend/pool/steal_region.c',
    include_directories: include_directories('shims', '../unit'), dependencies: [core, check],
  )
  test('unit-steal_model', program, env: test_env, timeout: 600, suite: 'unit')
endif
