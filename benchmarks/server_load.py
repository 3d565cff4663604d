"""32 clients against a `bidaf serve` that this starts. Every reply is compared with the Python API's. Linux only.

python -m benchmarks.server_load dev-v1.1.json
"""

import argparse
import http.client
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.process import BIDAF
from bidaf_plugin import Answerer
from bidaf_plugin.corpora.questions import read_questions

CLIENTS = 32


def ask_all(port: int, records: list[Any]) -> list[Any]:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    replies = []
    for record in records:
        connection.request("POST", "/answer", json.dumps(record))
        replies.append(json.load(connection.getresponse()))
    return replies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad")
    parser.add_argument("--model", default="default")
    parser.add_argument("--questions", type=int, default=640, help="a round")
    parser.add_argument("--rounds", type=int, default=4)
    arguments = parser.parse_args()
    records: list[Any] = [record for _, record in islice(read_questions(arguments.squad), 0, None, 5)]
    records = records[: arguments.questions]  # Nearly each has a passage of its own, so little is reused.
    expected = Answerer.load(arguments.model).answer_batch(records)

    command = [str(BIDAF), "serve", "--port", "0", "--model", arguments.model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(CLIENTS) as pool:
        try:
            port = int(next(server.stderr or iter([""])).rpartition(":")[2])
            for _ in range(arguments.rounds):
                started = time.perf_counter()
                replies = list(pool.map(lambda client: ask_all(port, records[client::CLIENTS]), range(CLIENTS)))
                speed = len(records) / (time.perf_counter() - started)
                wrong = sum(replies[n % CLIENTS][n // CLIENTS] != answer for n, answer in enumerate(expected))
                megabytes = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1]) * 4096 / 1e6
                print(f"{speed:.0f} requests/s, {wrong} failed or differ, server at {megabytes:.0f} MB", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
