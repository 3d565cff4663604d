"""Starts `bidaf serve` on a free loopback port, and measures it under load. It takes under a minute. Not for Windows.

    python -m benchmarks.server_load dev-v1.1.json

It prints the throughput, the latency of /health and of a small question beside the most costly requests, the CPU time
that abandoned requests cost, and the time to stop during a stalled upload.
"""

import argparse
import json
import random
import socket
import statistics
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from typing import Any

import psutil

from benchmarks.process import BIDAF, ROOT
from bidaf_plugin import Answerer
from bidaf_plugin.corpora.questions import read_questions

CLIENTS = 32
SENTENCE = "The mill was built by Ida Marsh in 1902, on the site of an older forge. "
SMALL = json.dumps({"question": "Who built the mill?", "passage": SENTENCE}).encode()


class Server:
    """A running `bidaf serve`, with its worker processes."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.port = int(next(process.stderr or iter([""])).rpartition(":")[2])
        self._process = psutil.Process(process.pid)

    def connect(self) -> HTTPConnection:
        """A new connection."""
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.connect()
        return connection

    def usage(self) -> tuple[float, float]:
        """CPU seconds so far, including those of workers that have ended, and resident megabytes now."""
        seconds = megabytes = 0.0
        for process in [self._process, *self._process.children()]:
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
                megabytes += process.memory_info().rss / 1e6
        return seconds, megabytes

    def wait_until_idle(self) -> float:
        """The CPU seconds so far, once they have stopped growing."""
        while True:
            before = self.usage()[0]
            time.sleep(0.3)
            if (seconds := self.usage()[0]) - before < 0.02:
                return seconds


def send(connection: HTTPConnection, body: bytes | None) -> tuple[int, bytes]:
    """The status and the reply of /answer, or of /health if there is no body."""
    connection.request(*(("GET", "/health") if body is None else ("POST", "/answer")), body)
    response = connection.getresponse()
    return response.status, response.read()


def unique(body: bytes, number: int) -> bytes:
    """The same request with another passage, so that no cache serves it."""
    return body.replace(b'"passage": "', b'"passage": "%d ' % number, 1)


def costly_requests() -> dict[str, tuple[int, bytes]]:
    """Each kind's number of clients and its body, which is within the default limit of 10 MB."""
    generator = random.Random(0)
    chinese = "".join(map(chr, generator.choices(range(0x4E00, 0x5E00), k=33_000))) * 100
    long_question = {"question": "a " * 1000, "passage": SENTENCE * 26}
    kinds: dict[str, tuple[int, Any]] = {
        "10 MB of English": (8, {"question": "Who built the mill?", "passage": SENTENCE * 138_000}),
        "10 MB of Chinese": (2, {"question": "谁建造了磨坊？", "passage": chinese}),
        "256 long questions": (2, [long_question] * 256),
        "8 long questions with attention": (2, [long_question | {"attention": True}] * 8),
        "the largest small request": (CLIENTS, {"question": "a " * 150, "passage": SENTENCE * 435, "attention": True}),
    }
    return {name: (count, json.dumps(asked, ensure_ascii=False).encode()) for name, (count, asked) in kinds.items()}


def throughput(server: Server, records: list[Any], expected: list[Any]) -> None:
    """Compares every reply with the Python API's."""

    def ask_all(client: int) -> list[Any]:
        with closing(server.connect()) as connection:
            return [json.loads(send(connection, json.dumps(each).encode())[1]) for each in records[client::CLIENTS]]

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        replies = list(pool.map(ask_all, range(CLIENTS)))
    speed = len(records) / (time.perf_counter() - started)
    wrong = sum(replies[n % CLIENTS][n // CLIENTS] != answer for n, answer in enumerate(expected))
    print(f"{CLIENTS} clients: {speed:.0f} requests/s, {wrong} of {len(records)} differ, {server.usage()[1]:.0f} MB")


def latency_beside(server: Server, name: str, clients: int, body: bytes, seconds: float) -> None:
    """Each client repeats `body`, and leaves when the time is up."""
    statuses: list[int] = []
    numbers = iter(range(10**9))

    def repeat(connection: HTTPConnection) -> None:
        with suppress(OSError, HTTPException), closing(connection):
            while True:
                statuses.append(send(connection, unique(body, next(numbers)))[0])

    connections = [server.connect() for _ in range(clients)]
    sockets = [each.sock for each in connections]
    threads = [threading.Thread(target=repeat, args=[each], daemon=True) for each in connections]
    for thread in threads:
        thread.start()
    latencies: dict[bytes | None, list[float]] = {None: [], SMALL: []}
    megabytes, end = 0.0, time.perf_counter() + seconds
    with closing(server.connect()) as probe:
        while time.perf_counter() < end:
            for asked, times in latencies.items():
                started = time.perf_counter()
                if (status := send(probe, asked)[0]) != 200:
                    raise SystemExit(f"a probe got status {status}")
                times.append(time.perf_counter() - started)
            megabytes = max(megabytes, server.usage()[1])
            time.sleep(0.05)
    for each, thread in zip(sockets, threads, strict=True):
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        thread.join()
    figures = " | ".join(f"{statistics.median(each):.3f}, {max(each):.3f}" for each in latencies.values())
    replies = ", ".join(f"{count} × {status}" for status, count in Counter(statuses).items()) or "none yet"
    print(f"| {clients} × {name} | {figures} | {megabytes:,.0f} | {replies} |", flush=True)
    server.wait_until_idle()


def abandoned(server: Server, body: bytes) -> None:
    """Eight clients send `body`, and leave half a second later."""
    with closing(server.connect()) as connection:
        send(connection, b"[" + b", ".join([SMALL] * 100) + b"]")  # So that a worker is ready to begin at once.
    before = server.wait_until_idle()
    connections = [server.connect() for _ in range(8)]
    for number, connection in enumerate(connections):
        connection.request("POST", "/answer", unique(body, number))
    time.sleep(0.5)
    on_leaving = server.usage()[0]
    for connection in connections:
        connection.close()
    after = server.wait_until_idle()
    print(f"8 abandoned requests: {after - before:.1f} CPU s, {after - on_leaving:.1f} of them after the clients left")


def stop_during_upload(server: Server, process: subprocess.Popen[str]) -> None:
    """Sends SIGTERM while a client has sent only the first byte of its body."""
    with closing(server.connect()) as connection:
        connection.request("POST", "/answer", b"{", {"Content-Length": "100"})
        time.sleep(0.2)
        started = time.perf_counter()
        process.terminate()
        process.wait()
        print(f"SIGTERM during a stalled upload: stopped in {time.perf_counter() - started:.1f} s")


def main() -> None:
    """Runs each measurement on one server."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    fixture = str(ROOT / "fixtures/squad/dev.json")
    parser.add_argument("squad", nargs="?", default=fixture, help="questions for the throughput (default: a fixture)")
    parser.add_argument("--model", default="balanced", help="the model to serve (default: %(default)s)")
    parser.add_argument("--questions", type=int, default=640, help="questions in a round (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=2, help="rounds of the throughput (default: %(default)s)")
    parser.add_argument("--seconds", type=float, default=4, help="of each kind of load (default: %(default)s)")
    arguments = parser.parse_args()
    # In SQuAD, nearly every fifth question has a passage of its own, so little is reused.
    records: list[Any] = [record for _, record in islice(read_questions(arguments.squad), 0, None, 5)]
    records = list(islice(cycle(records), arguments.questions))
    expected = Answerer.load(arguments.model).answer_batch(records)
    requests = costly_requests()

    started = time.perf_counter()
    command = [str(BIDAF), "serve", "--port", "0", "--model", arguments.model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            server = Server(process)
            print(f"ready in {time.perf_counter() - started:.1f} s, {server.usage()[1]:.0f} MB")
            for _ in range(arguments.rounds):
                throughput(server, records, expected)
            print("\n| Clients | `/health` s: median, worst | Small question s: median, worst | Peak MB | Replies |")
            print("|---|--:|--:|--:|---|")
            for name, (clients, body) in requests.items():
                latency_beside(server, name, clients, body, arguments.seconds)
            print()
            abandoned(server, requests["10 MB of English"][1])
            stop_during_upload(server, process)
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
