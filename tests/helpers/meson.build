helpers = [executable('advise', 'advise.c', dependencies: core)]
