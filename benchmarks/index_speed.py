"""Times building, updating and asking an index. The Markdown files in a folder are copied until they have each size.

python -m benchmarks.index_speed unpacked --megabytes 30 300
"""

import argparse
import gzip
import json
import statistics
import subprocess
import tempfile
import time
import urllib.request
from itertools import cycle
from pathlib import Path

from benchmarks.process import BIDAF, run

QUESTIONS = [
    "How do I remove all stopped containers?",
    "Which flag publishes a container's port?",
    "What is the default network driver?",
    "How do I read a file line by line?",
    "What does the stream's drain event mean?",
    "Which signal stops a container?",
    "Can a volume be shared between containers?",
    "What is the boiling point of mercury?",
]


def fill(folder: Path, source: Path, megabytes: int) -> list[Path]:
    """The files that were written."""
    originals = sorted(
        each for each in source.rglob("*.md*") if each.name.endswith((".md", ".md.gz")) and each.exists()
    )
    written, size = [], 0
    for number, original in enumerate(cycle(originals)):
        if size >= megabytes * 1e6:
            break
        content = gzip.decompress(original.read_bytes()) if original.suffix == ".gz" else original.read_bytes()
        written.append(folder / str(number // 100) / str(number) / original.name.removesuffix(".gz"))
        written[-1].parent.mkdir(parents=True)
        size += written[-1].write_bytes(content)
    return written


def served_seconds(index: Path) -> list[float]:
    """For each question, one at a time, after a first one that starts the worker."""
    with subprocess.Popen(
        [BIDAF, "serve", "--port", "0", "--index", index], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address, seconds = next(server.stderr or iter([""])).split()[-1], []
            for question in ["What is it?", *QUESTIONS]:
                started = time.perf_counter()
                with urllib.request.urlopen(f"{address}/answer", json.dumps({"question": question}).encode()) as reply:
                    reply.read()
                seconds.append(time.perf_counter() - started)
            return seconds[1:]
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, help="a folder with Markdown files, which may be gzipped")
    parser.add_argument("--megabytes", type=int, nargs="+", default=[30])
    parser.add_argument("--compare", metavar="BIDAF", help="another version's command, to time its `ask` on the files")
    arguments = parser.parse_args()
    for megabytes in arguments.megabytes:
        with tempfile.TemporaryDirectory() as scratch:
            folder, index = Path(scratch, "documents"), Path(scratch, "index")
            files = fill(folder, arguments.source, megabytes)
            build = run(BIDAF, "index", folder, "--output", index)
            print(f"{megabytes} MB in {len(files):,} files; the index has {index.stat().st_size / 1e6:.0f} MB")
            print(f"  build: {build.seconds:.1f} s, {build.megabytes:.0f} MB in the largest process")
            updates = []
            for file in files[:3]:
                file.write_bytes(file.read_bytes() + b"\nOne more line.\n")
                updates.append(run(BIDAF, "index", folder, "--output", index).seconds)
            print(f"  update of one file: {statistics.median(updates):.2f} s")
            asks = [run(BIDAF, "ask", question, "--index", index) for question in QUESTIONS[:7]]
            peak = max(each.megabytes for each in asks)
            print(f"  ask --index: {statistics.median(each.seconds for each in asks):.2f} s, {peak:.0f} MB")
            served = served_seconds(index)
            print(f"  a served question: {statistics.median(served):.2f} s, at most {max(served):.2f} s", flush=True)
            for command in filter(None, (BIDAF, arguments.compare)) if megabytes <= 30 else ():
                whole = run(command, "ask", QUESTIONS[0], folder)
                print(f"  {command} ask, without an index: {whole.seconds:.1f} s, {whole.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
