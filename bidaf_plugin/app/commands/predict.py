"""Answer a file of questions, as JSON Lines in the same order."""

import argparse
import logging
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from bidaf_plugin.answering.json_line import json_line
from bidaf_plugin.answering.near_misses import near_misses
from bidaf_plugin.app.commands.options import (
    add_answer_arguments,
    add_index_argument,
    add_model_arguments,
    answer_settings,
    load_answerer,
    model_files,
    output_path,
)
from bidaf_plugin.corpora.predictions import holds_only_answers
from bidaf_plugin.corpora.questions import read_questions
from bidaf_plugin.corpora.source import BadRecord
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.writing import streaming
from bidaf_plugin.overwriting import refuse_to_overwrite, refuse_to_overwrite_indexed, skipping_output
from bidaf_plugin.retrieval.index import Index

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf predict`."""
    parser.add_argument("input", metavar="INPUT", help="JSON Lines, CSV, SQuAD or any other data file")
    parser.add_argument("--output", metavar="FILE", type=output_path, help="by default standard output")
    add_index_argument(parser, "for the questions that have no passage")
    add_model_arguments(parser)
    add_answer_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Writes an answer or an error for each question, and fails at the end if there was an error."""
    from tqdm import tqdm

    settings = answer_settings(arguments)
    inputs = arguments.input, arguments.index, *model_files(arguments)
    refuse_to_overwrite(arguments.output, *inputs, is_earlier_output=holds_only_answers)
    index = Index(arguments.index) if arguments.index else None
    if arguments.within and not index:
        raise InputError("--within needs an --index")
    if index:
        refuse_to_overwrite_indexed(arguments.output, index)
    answerer = load_answerer(arguments)
    in_flight: deque[tuple[str, Any]] = deque()
    misspelt: set[str] = set()

    def questions() -> Iterator[Any]:
        for place, record in read_questions(arguments.input, skipping_output(arguments.output), index is None):
            in_flight.append((place, record))
            if isinstance(record, BadRecord):
                yield None
                continue
            for key, message in near_misses(record).items():
                if key not in misspelt:
                    misspelt.add(key)
                    logger.warning("%s: %s", place, message)
            yield settings | {key: value for key, value in record.items() if key not in misspelt and value is not None}

    total = failed = 0
    first_error = ""
    with streaming(arguments.output) if arguments.output else nullcontext(sys.stdout) as output:
        for result in tqdm(
            answerer.answer_stream(questions(), index=index), unit=" questions", delay=1, mininterval=0.5
        ):
            total += 1
            place, record = in_flight.popleft()
            if "error" in result:
                bad = (
                    record if isinstance(record, BadRecord) else BadRecord(f"{place}: {result['error']}", result["id"])
                )
                result = {"id": bad.id, "error": bad.message}
                failed, first_error = failed + 1, first_error or bad.message
            print(json_line(result, getattr(output, "encoding", None)), file=output)
    if failed:
        raise InputError(f"{failed:,} of {total:,} questions got an error line, first {first_error}")
