"""Cause: gc-bound, in parse. It keeps many small objects; the fix switches the collector off."""
import ast
import gc
import inspect
import sys

SOURCE = inspect.getsource(inspect)


def parse():
    return ast.parse(SOURCE)


if sys.argv[1:]:
    gc.disable()
trees = [parse() for _ in range(120)]
print(len(trees))
