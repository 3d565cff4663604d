"""The server under load: queues, slow uploads and large requests."""

import asyncio
import json
import socket
import threading
from contextlib import ExitStack
from http.client import HTTPResponse

import httpx
import psutil
import pytest

from bidaf_plugin import Answerer
from bidaf_plugin.app.server import jobs
from bidaf_plugin.app.server.replies import Limits
from bidaf_plugin.app.server.routes import make_app
from tests.app.servers import ASKED, send_in_process, serving, wait_until


@pytest.fixture(scope="module")
def answerer():
    return Answerer.load("balanced", threads=1)


def test_past_the_limit_of_waiting_requests_it_refuses_at_once():
    class Held:
        threads, threshold, release = 1, 0.1, threading.Event()

        def answer_batch(self, questions, index=None):
            self.release.wait(60)
            return [{}]

    async def statuses():
        transport = httpx.ASGITransport(make_app(Held(), Limits(waiting_requests=2)))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            held = [asyncio.create_task(client.post("/answer", json=ASKED)) for _ in range(2)]
            while (await client.get("/health")).json()["waiting"] < 2:
                await asyncio.sleep(0)
            refused = await client.post("/answer", json=ASKED)
            Held.release.set()
            responses = refused, *await asyncio.gather(*held), await client.post("/answer", json=ASKED)
            return [each.status_code for each in responses]

    assert asyncio.run(statuses()) == [503, 200, 200, 200]


def test_the_reply_limit_is_exact_and_stops_the_work(answerer):
    class Counting:
        asked = 0

        def answer_batch(self, questions, index=None):
            results = answerer.answer_batch(questions)
            self.asked += len(results)
            return results

    for more in ({"attention": True}, {"full_output": True}, {"top_k": 30}):
        question = ASKED | more
        size = len(json.dumps(answerer.answer_batch([question] * 2)))
        for count, limit, status, asked in ((2, size, 200, 2), (2, size - 1, 413, 2), (256, size, 413, 3)):
            counting = Counting()
            reply = jobs.answer(counting, Limits(reply_bytes=limit), json.dumps([question] * count).encode())
            assert (reply.status, counting.asked) == (status, asked)
            assert len(reply.body) == size if status == 200 else f"{limit:,} bytes" in reply.body.decode()


@pytest.mark.parametrize(
    "asked, is_small",
    [
        (ASKED | {"attention": True, "top_k": 5, "passage": "word " * 6000}, True),
        ([ASKED] * 10, True),
        ([ASKED, {"question": 7}], True),
        ([ASKED] * 100, False),
        (ASKED | {"passage": "word " * 7000}, False),
        (ASKED | {"question": "a " * 1000}, False),
        (ASKED | {"top_k": 1000}, False),
        (ASKED | {"options": ["a"] * 1000}, False),
    ],
    ids=range(8),
)
def test_only_cheap_requests_count_as_small(asked, is_small):
    assert jobs.is_small_question(json.dumps(asked).encode()) == is_small


def test_a_slow_upload_gets_408(answerer):
    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    app = make_app(answerer, Limits(body_seconds=0.01))
    assert send_in_process(app, "POST", "/answer", content=stalled()).status_code == 408
    assert send_in_process(app, "GET", "/health").json()["waiting"] == 0


def test_large_requests_hold_up_no_small_one_and_end_with_their_client_or_the_server():
    # Minutes of work.
    large = json.dumps([{"question": "a " * 1000, "passage": "The mill is old. " * 600}] * 256).encode()
    flags = ["--workers", "1", "--threads", "1", "--max-cpu-seconds", "999"]
    with (
        serving(*flags) as (server, address),
        httpx.Client(base_url=address, trust_env=False) as client,
        ExitStack() as stack,
    ):

        def post(body, length):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port), 120))
            connection.sendall(
                b"POST /answer HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length + body
            )
            return connection

        def wait_for_waiting(count):
            wait_until(lambda: client.get("/health").json()["waiting"] == count)

        def workers():
            return [each for each in psutil.Process(server.pid).children() if "spawn_main" in " ".join(each.cmdline())]

        client.timeout = 120
        assert client.post("/text", content=b"This starts the worker.").status_code == 200
        (worker,) = workers()
        idle_seconds = worker.cpu_times().user
        connections = [post(large, len(large)) for _ in range(3)]
        wait_for_waiting(3)
        wait_until(lambda: worker.cpu_times().user > idle_seconds + 0.05)
        assert client.post("/answer", json=ASKED).json()["answer"] == "Ida Marsh"

        for left in (2, 1, 0):  # Some of them are queued, and one is running.
            connections.pop().close()
            wait_for_waiting(left)
        wait_until(lambda: not worker.is_running())

        stalled, running = post(b"{", 100), post(large, len(large))
        wait_for_waiting(2)
        last_workers = wait_until(workers)
        server.terminate()
        for connection in (stalled, running):
            response = HTTPResponse(connection)
            response.begin()
            assert (response.status, json.load(response)) == (503, {"error": "the server is stopping"})
        assert server.stderr.read() == ""  # It ends when the workers, which share it, have ended too.
        assert last_workers and server.wait() == -15
