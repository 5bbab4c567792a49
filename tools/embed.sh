#!/bin/sh
# embed.sh NAME FILE: prints C that defines NAME as the text of FILE.
set -eu
printf 'extern const char %s[];\nconst char %s[] =\n' "$1" "$1"
sed -e 's/[\\"]/\\&/g' -e 's/.*/\t"&\\n"/' "$2"
echo ';'
