"""Cause: gil-bound, in label. Threads apply a function to rows; the fix uses processes."""
import concurrent.futures as futures
import sys

import numpy
import pandas


def label(row):
    return f"{row.a:.2f}-{int(row.b * 10)}"


def label_part(seed):
    frame = pandas.DataFrame(numpy.random.default_rng(seed).random((60000, 2)), columns=["a", "b"])
    return len(frame.apply(label, axis=1))


if __name__ == "__main__":
    with (futures.ProcessPoolExecutor if sys.argv[1:] else futures.ThreadPoolExecutor)(2) as pool:
        print(sum(pool.map(label_part, range(10))))
