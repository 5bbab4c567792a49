"""Python programs with a known loss, and healthy ones. Usage: planted.py NAME"""
import asyncio
import concurrent.futures
import multiprocessing
import os
import queue
import socket
import sys
import threading
import time
import zlib

CPUS = len(os.sched_getaffinity(0))
NOISE = os.urandom(150_000).hex().encode()


def count_primes(limit):
    primes = 0
    for number in range(2, limit):
        divisor = 2
        while divisor * divisor <= number and number % divisor:
            divisor += 1
        primes += divisor * divisor > number
    return primes


def count_in(pool_kind):
    with pool_kind(CPUS) as pool:
        list(pool.map(count_primes, [150_000] * 4))


def multiply(times):
    import numpy
    matrix = numpy.ones((1500, 1500))
    for _ in range(times):
        matrix @ matrix


def solve(_):
    import numpy
    matrix = numpy.random.default_rng(1).random((400, 400))
    for _ in range(25):
        numpy.linalg.solve(matrix, matrix @ matrix)


def solve_in_threads():
    import joblib
    import numpy  # noqa: F401, so that the threads do not wait for each other's import
    joblib.Parallel(n_jobs=CPUS, prefer="threads")(joblib.delayed(solve)(i) for i in range(8))


def for_a_while(seconds=1.2):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield


def in_threads(*functions):
    threads = [threading.Thread(target=function) for function in functions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def squeeze(size, level=9):
    """Work that releases the GIL."""
    zlib.compress(NOISE[:size], level)


def hold_lock():
    lock = threading.Lock()

    def store():
        for _ in for_a_while():
            with lock:
                squeeze(200_000)
            squeeze(2_000)
    in_threads(store, store)


def pass_through_stages():
    items = queue.Queue(2)

    def fetch():
        for _ in for_a_while():
            squeeze(30_000)
            items.put(True)
        items.put(False)

    def pack():
        while items.get():
            squeeze(300_000)
    in_threads(fetch, pack)


def take_turns():
    def play(mine, theirs):
        for _ in for_a_while():
            mine.get()
            squeeze(200_000)
            theirs.put(True)
        theirs.put(True)
    one, other = queue.Queue(), queue.Queue()
    one.put(True)
    in_threads(lambda: play(one, other), lambda: play(other, one))


def send_large_arguments():
    table = [(number, str(number)) for number in range(30_000)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for _ in for_a_while():
            pool.map(len, [table] * 4, 1)


def collect():
    kept = [[] for _ in range(500_000)]
    import gc
    for _ in for_a_while():
        gc.collect()
    return kept


def poll_for_work():
    tasks = queue.Queue()
    threading.Timer(1.2, tasks.put, [None]).start()
    while tasks.empty():
        pass


def retry_later():
    time.sleep(0.05)


async def serve():
    for _ in for_a_while():
        retry_later()
        await asyncio.sleep(0)


def fork_with_a_held_lock():
    lock = threading.Lock()
    in_threads(lock.acquire)
    child = multiprocessing.get_context("fork").Process(target=lambda: lock.acquire())
    child.start()
    child.join(1.5)
    child.kill()


def receive(timeout):
    """Its standard input is a socket."""
    connection = socket.socket(fileno=0)
    connection.settimeout(timeout)
    while connection.recv(100):
        pass


def share_memory():
    shared = b"x" * (50 << 20)
    for _ in range(8):
        if os.fork() == 0:
            time.sleep(1)
            os._exit(0)
    for _ in range(8):
        os.wait()
    return shared


if __name__ == "__main__":
    {
        "threads": lambda: count_in(concurrent.futures.ThreadPoolExecutor),
        "processes": lambda: count_in(concurrent.futures.ProcessPoolExecutor),
        "alone": lambda: count_primes(300_000),
        "gemm": lambda: multiply(20),
        "joblib": solve_in_threads,
        "lock": hold_lock,
        "stages": pass_through_stages,
        "turns": take_turns,
        "pickling": send_large_arguments,
        "gc": collect,
        "polling": poll_for_work,
        "event-loop": lambda: asyncio.run(serve()),
        "fork": fork_with_a_held_lock,
        "recv": lambda: receive(None),
        "recv-with-timeout": lambda: receive(5),
        "shared-memory": share_memory,
    }[sys.argv[1]]()
