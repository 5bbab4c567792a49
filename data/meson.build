install_data('report.schema.json', install_dir: get_option('datadir') / 'tbench')
configure_file(
  input: 'tbench-gpu-check.sh',
  output: 'tbench-gpu-check',
  copy: true,
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)
