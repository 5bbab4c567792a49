install_data('report.schema.json', 'measure_gpu.py', install_dir: get_option('datadir') / 'tbench')
configure_file(
  input: 'tbench-gpu-check.sh',
  output: 'tbench-gpu-check',
  copy: true,
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)

datadir = get_option('datadir')
install_data('completion/tbench.bash', rename: 'tbench', install_dir: datadir / 'bash-completion/completions')
install_data('completion/_tbench', install_dir: datadir / 'zsh/site-functions')
install_data('completion/tbench.fish', install_dir: datadir / 'fish/vendor_completions.d')
