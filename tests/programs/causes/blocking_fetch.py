"""Cause: io-bound, in fetch. Tasks of asyncio call requests; the fix moves that to threads."""
import asyncio
import http.server
import multiprocessing
import sys
import time

import requests


class Slow(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(0.04)
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def fetch():
    return requests.get(f"http://127.0.0.1:{server.server_port}").status_code


async def task():
    return await asyncio.to_thread(fetch) if sys.argv[1:] else fetch()


async def main():
    print(sum(await asyncio.gather(*(task() for _ in range(60)))))


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Slow)
multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True).start()
asyncio.run(main())
