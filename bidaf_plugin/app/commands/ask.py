"""Answer a question from your documents: text, Markdown, HTML, PDF, Office files and more."""

import argparse
import sys

from bidaf_plugin.answering.json_line import json_line
from bidaf_plugin.answering.streaming import cores
from bidaf_plugin.app.commands.options import (
    add_answer_arguments,
    add_index_argument,
    add_model_arguments,
    add_selection_arguments,
    answer_settings,
    load_answerer,
    model_files,
    selection_settings,
)
from bidaf_plugin.app.showing import shown_answer, shown_passage
from bidaf_plugin.errors import InputError
from bidaf_plugin.overwriting import (
    refuse_to_overwrite,
    refuse_to_overwrite_documents,
    refuse_to_overwrite_indexed,
)
from bidaf_plugin.retrieval.index import Index, path_names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf ask`."""
    parser.add_argument("question", metavar="QUESTION")
    # With nargs="*", argparse would not take paths that follow a flag.
    parser.add_argument("paths", metavar="PATH", nargs="+", help="files, or folders of them").required = False
    add_index_argument(parser, "in place of the paths")
    add_selection_arguments(parser)
    add_model_arguments(parser)
    add_answer_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the answer's JSON")


def run(arguments: argparse.Namespace) -> None:
    """Prints the answer with its context and its place."""
    if bool(arguments.paths) == bool(arguments.index):
        raise InputError("name either the files to read or an --index")
    settings, paths = answer_settings(arguments), path_names(arguments.paths or ())
    refuse_to_overwrite_documents(None, paths)
    refuse_to_overwrite(None, arguments.index, *model_files(arguments))
    if arguments.index:
        refuse_to_overwrite_indexed(None, Index(arguments.index))
    settings |= selection_settings(arguments) | {"workers": cores()}
    result = load_answerer(arguments).ask(arguments.question, paths or Index(arguments.index), **settings)
    answers = [each for each in result["answers"] if each["answer"]][: arguments.top_k]
    if arguments.json:
        print(json_line(result, sys.stdout.encoding))
    elif result["answer"]:
        print("\n\n".join(map(shown_answer, answers)))
    elif result["context"]:
        print("No good answer was found, but this passage is probably relevant:")
        print(shown_passage(result["context"], result))
    else:
        print("No good answer was found. `--threshold 0` shows the best guess.")
