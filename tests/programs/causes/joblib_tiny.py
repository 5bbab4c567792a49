"""Cause: scheduler-bound. joblib hands out one square root at a time; the fix sends batches."""
import math
import sys

from joblib import Parallel, delayed


def roots(first, count):
    return sum(math.sqrt(i) for i in range(first, first + count))


size = 5000 if sys.argv[1:] else 1
print(sum(Parallel(2, batch_size=1)(delayed(roots)(i, size) for i in range(0, 15000, size))))
