"""Cause: pickling. Each task is sent the whole table; the fix lets workers inherit it."""
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import pandas

TABLE = pandas.DataFrame({"name": pandas.Series([f"user{i}" for i in range(100000)], dtype=object),
                          "score": range(100000)})


def above(limit, table):
    return int(((TABLE if table is None else table).score > limit).sum())


with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
    print(sum(pool.map(above, range(150), [None if sys.argv[1:] else TABLE] * 150)))
