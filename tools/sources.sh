#!/bin/sh
# sources.sh SYSTEM: lists the C files of tbench's library for linux or darwin, relative to src.
# main.c and the pools' modules are built apart.
set -eu
cd "$(dirname "$0")/../src"
case $1 in
darwin) other=linux ;;
*) other=darwin ;;
esac
find . -name '*.c' ! -name "*_$other.c" ! -path ./cli/main.c ! -path '*/modules/*' | cut -c3- |
	LC_ALL=C sort
