"""Where a bundled model's time goes, on one thread, when each question has a new passage.

python -m benchmarks.answering_profile dev-v1.1.json

The first pass times the graphs and the Python around them. The second divides the graphs' time among their operators,
with ONNX Runtime's profiler, which slows small operators most.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any, ClassVar
from unittest import mock

import onnxruntime

from benchmarks.process import processor
from bidaf_plugin import Answerer
from bidaf_plugin.corpora.formats import read_examples

_SHOWN_OPERATORS = 6


class TimedSession(onnxruntime.InferenceSession):
    """Adds up the time in all graphs, and profiles them if there is a `folder` for the profiles."""

    seconds = 0.0
    folder: Path | None = None
    profiled: ClassVar[list["TimedSession"]] = []

    def __init__(self, content: bytes, options: Any, *arguments: Any, **settings: Any) -> None:
        if self.folder:
            options.enable_profiling, options.profile_file_prefix = True, str(self.folder / str(len(self.profiled)))
            self.profiled.append(self)
        super().__init__(content, options, *arguments, **settings)

    def run(self, *arguments: Any) -> Any:
        started = time.perf_counter()
        outputs = super().run(*arguments)
        TimedSession.seconds += time.perf_counter() - started
        return outputs


def seconds_in_all_and_in_graphs(model: str, records: list[dict[str, str]]) -> tuple[float, float]:
    answerer = Answerer.load(model, threads=1)
    answerer.answer_batch(records[:1])
    TimedSession.seconds, started = 0.0, time.perf_counter()
    answerer.answer_batch(records[1:])
    return time.perf_counter() - started, TimedSession.seconds


def operator_microseconds(model: str, records: list[dict[str, str]]) -> Counter[str]:
    found: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, mock.patch.multiple(TimedSession, folder=Path(folder), profiled=[]):
        Answerer.load(model, threads=1).answer_batch(records)
        for session in TimedSession.profiled:
            for event in json.loads(Path(session.end_profiling()).read_bytes()):
                if event["name"].endswith("_kernel_time"):
                    found[event["args"]["op_name"]] += event["dur"]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("squad")
    parser.add_argument("--models", nargs="+", default=["accurate", "balanced", "fast"])
    arguments = parser.parse_args()
    last_questions = {each.passage: each.question for each in read_examples(arguments.squad)}
    records = [{"question": question, "passage": passage} for passage, question in last_questions.items()][::10]

    print(processor())
    with mock.patch.object(onnxruntime, "InferenceSession", TimedSession):
        for model in arguments.models:
            whole, graphs = seconds_in_all_and_in_graphs(model, records)
            print(f"{model}: {1000 * whole / (len(records) - 1):.1f} ms a question, Python {1 - graphs / whole:.0%}")
            operators = operator_microseconds(model, records[::5])
            for name, microseconds in operators.most_common(_SHOWN_OPERATORS):
                print(f"  {name} {microseconds / operators.total() * graphs / whole:.0%}")


if __name__ == "__main__":
    main()
