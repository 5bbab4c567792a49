install_data('report.schema.json', install_dir: get_option('datadir') / 'tbench')
