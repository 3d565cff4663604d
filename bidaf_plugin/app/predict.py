"""Answer a file of questions, as JSON Lines in the same order."""

import argparse
import json
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from bidaf_plugin.api import Answerer
from bidaf_plugin.app.options import add_answer_arguments, add_model_arguments, answer_settings
from bidaf_plugin.app.output import refuse_to_overwrite
from bidaf_plugin.corpora.questions import read_questions
from bidaf_plugin.corpora.source import BadRecord
from bidaf_plugin.corpora.writing import replacing
from bidaf_plugin.text.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="JSON Lines, CSV, SQuAD or any other data file")
    parser.add_argument("--output", metavar="FILE", type=Path, help="by default standard output")
    add_model_arguments(parser)
    add_answer_arguments(parser, threshold=0.0)


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    settings = answer_settings(arguments)
    if arguments.output:
        refuse_to_overwrite(arguments.output, arguments.input, arguments.model)
    answerer = Answerer.load(arguments.model, arguments.threads)
    in_flight: deque[tuple[str, Any]] = deque()

    def questions() -> Iterator[Any]:
        try:
            for place, record in read_questions(arguments.input):
                in_flight.append((place, record))
                yield None if isinstance(record, BadRecord) else settings | record
        except InputError as error:
            if not in_flight and not total:
                raise
            in_flight.append(("", BadRecord(f"{error}; nothing after this was read")))  # What came before is kept.
            yield None

    total = failed = 0
    first_error = ""
    with _opened(arguments.output) as output:
        for result in tqdm(answerer.answer_stream(questions()), unit=" questions", delay=1, mininterval=0.5):
            total += 1
            place, record = in_flight.popleft()
            if "error" in result:
                bad = (
                    record if isinstance(record, BadRecord) else BadRecord(f"{place}: {result['error']}", result["id"])
                )
                result = {"id": bad.id, "error": bad.message}
                failed, first_error = failed + 1, first_error or bad.message
            print(json.dumps(result), file=output)
    if failed:
        raise InputError(f"{failed:,} of {total:,} questions got an error line, first {first_error}")


@contextmanager
def _opened(path: Path | None) -> Iterator[IO[str]]:
    if path is None:
        yield sys.stdout
        return
    with replacing(path) as partial, partial.open("w", encoding="ascii") as file:
        yield file
