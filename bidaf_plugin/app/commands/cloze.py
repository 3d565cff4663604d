"""Make cloze questions from your own documents, to train or score a cloze model without labels."""

import argparse
import logging
from functools import partial

from bidaf_plugin.answering.json_line import json_line
from bidaf_plugin.app.commands.options import add_selection_arguments, output_path, positive, selection_settings
from bidaf_plugin.app.output import printable
from bidaf_plugin.corpora.cloze_making.questions import cloze_questions
from bidaf_plugin.documents.collection import distinct_files, readable_documents
from bidaf_plugin.documents.selection import Selection
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.writing import streaming
from bidaf_plugin.overwriting import refuse_to_overwrite_documents
from bidaf_plugin.retrieval.index import path_names

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf cloze`."""
    parser.add_argument("paths", metavar="PATH", nargs="+", help="English or Chinese documents, or folders of them")
    parser.add_argument("--output", metavar="FILE", type=output_path, required=True, help="the JSON Lines to write")
    add_selection_arguments(parser)
    parser.add_argument(
        "--per-passage", metavar="N", type=positive, default=4, help="questions for each 500 words (default: 4)"
    )
    parser.add_argument(
        "--summaries",
        metavar="SHARE",
        type=float,
        default=0.5,
        help="the share of English questions that reword a sentence of the passage (default: 0.5)",
    )


def run(arguments: argparse.Namespace) -> None:
    """Writes the questions, and prints how many there are."""
    if not 0 <= arguments.summaries <= 1:
        raise InputError("--summaries must be from 0 to 1")
    paths, count = path_names(arguments.paths), 0
    selection = Selection.of(**selection_settings(arguments))
    refuse_to_overwrite_documents(arguments.output, paths, selection)
    # Listed before the output is opened, which may lie in one of the folders.
    names = [name for name, _ in distinct_files(paths, logger.warning, selection)]
    with streaming(arguments.output) as output:
        for name, document in readable_documents(names, logger.warning, selection.encoding):
            number, warn = 0, partial(logger.warning, "%s: %s", name)
            records = cloze_questions(document, arguments.per_passage, arguments.summaries, warn)
            for number, record in enumerate(records, 1):
                print(json_line({"id": f"{name}-{number}", "task": "cloze", **record}), file=output)
            if not number:
                logger.warning("%s gives no question: it has too few names or nouns that occur twice", name)
            count += number
        if not count:
            raise InputError("no question could be made, so nothing was written")
    logger.info("%s", printable(f"{arguments.output}: {count:,} questions"))
