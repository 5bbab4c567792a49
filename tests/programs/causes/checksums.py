"""Cause: process-churn. It starts sha256sum for each record; the fix uses hashlib."""
import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor


def checksum(number):
    record = str(number).encode() * 100
    if sys.argv[1:]:
        return hashlib.sha256(record).hexdigest()
    return subprocess.check_output(["sha256sum"], input=record).split()[0].decode()


with ThreadPoolExecutor(2) as pool:
    print(len(set(pool.map(checksum, range(4000)))))
