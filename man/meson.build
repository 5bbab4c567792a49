scdoc = find_program('scdoc', required: get_option('man'), native: true)
if not scdoc.found()
  subdir_done()
endif

foreach page : ['tbench.1', 'tbench-report.5', 'tbench-findings.7']
  custom_target(
    page,
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[1],
  )
endforeach
