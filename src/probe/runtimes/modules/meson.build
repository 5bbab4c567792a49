# It makes its own system calls, and is loaded into programs with any C library and no sanitizer.
if system == 'linux' and host_machine.cpu_family() in ['x86_64', 'aarch64']
  modules += shared_module(
    'tbench-ceiling', 'ceiling.c',
    c_args: ['-fno-stack-protector', '-U_FORTIFY_SOURCE'],
    link_args: '-nostdlib',
    override_options: ['b_sanitize=none', 'b_coverage=false'],
    kwargs: common,
  )
endif
