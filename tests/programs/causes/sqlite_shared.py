"""Cause: lock-contention, in lookup. Threads share a connection; the fix gives each its own."""
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

QUERY = """with recursive n(i) as (select 1 union all select i + 1 from n where i < 60000)
           select sum(i * ? % 7) from n"""
shared = sqlite3.connect(":memory:", check_same_thread=False)
guard = threading.Lock()


def lookup(key):
    if sys.argv[1:]:
        return sqlite3.connect(":memory:").execute(QUERY, [key]).fetchone()[0]
    with guard:
        return shared.execute(QUERY, [key]).fetchone()[0]


with ThreadPoolExecutor(4) as pool:
    print(sum(pool.map(lookup, range(300))))
