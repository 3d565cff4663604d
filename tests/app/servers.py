"""Starts `bidaf serve` on a free loopback port, and holds jobs that misbehave in a worker process."""

import asyncio
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from bidaf_plugin.app.server.replies import Reply

ASKED = {"question": "Who built the mill?", "passage": "Ida Marsh built the mill in 1902."}


@contextmanager
def serving(*flags):
    """The process and its address."""
    command = [Path(sys.executable).with_name("bidaf"), "serve", "--port", "0", *map(str, flags)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline()).group()
        finally:
            server.terminate()


def send_in_process(app, method, path, **more):
    async def send():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
            return await client.request(method, path, **more)

    return asyncio.run(send())


def wait_until(condition):
    """The time limit only turns a hang into a failure."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


class NoModel:
    """Stands in for an Answerer in a worker process. The jobs below are here so that the worker can import them."""

    def answer_batch(self, questions, index=None):
        return []


def report_pid(answerer, limits, body):
    return Reply(200, str(os.getpid()).encode())


def spin(answerer, limits, body):
    if body:
        Path(body.decode()).touch()
    while True:
        pass


def hoard(answerer, limits, body):
    _held = b"x" * (3 * limits.memory_bytes)
    time.sleep(120)


def leak(answerer, limits, body):
    vars(answerer).setdefault("leaked", []).append(b"x" * (limits.memory_bytes * 6 // 10))
    return report_pid(answerer, limits, body)


def crash(answerer, limits, body):
    os._exit(1)


def fail(answerer, limits, body):
    raise RuntimeError("a bug")
