"""Healthy: even tasks in a pool of processes."""
import lzma
import multiprocessing
import random


def pack(seed):
    return len(lzma.compress(random.Random(seed).randbytes(100000).hex().encode()))


with multiprocessing.get_context("fork").Pool(2) as pool:
    print(sum(pool.imap_unordered(pack, range(100))))
