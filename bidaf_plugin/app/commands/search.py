"""Print the passages of an index that best match a question, with their citations."""

import argparse
import sys

from bidaf_plugin.answering.json_line import json_line
from bidaf_plugin.app.commands.options import add_reranker_arguments, add_within_argument, load_answerer, model_files
from bidaf_plugin.app.showing import shown_passage
from bidaf_plugin.overwriting import refuse_to_overwrite, refuse_to_overwrite_indexed
from bidaf_plugin.retrieval.index import Index


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf search`."""
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument("--index", metavar="FILE", required=True, help="an index from `bidaf index`")
    add_within_argument(parser)
    parser.add_argument("--top-k", metavar="N", type=int, default=5, help="list N passages (default: %(default)s)")
    add_reranker_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print them as one JSON list")


def run(arguments: argparse.Namespace) -> None:
    """Prints the passages, best first."""
    refuse_to_overwrite(None, arguments.index, *model_files(arguments))
    refuse_to_overwrite_indexed(None, index := Index(arguments.index))
    found = load_answerer(arguments).search(arguments.question, index, arguments.top_k, within=arguments.within)
    if arguments.json:
        print(json_line(found, sys.stdout.encoding))
    else:
        print("\n\n".join(shown_passage(each["text"], each) for each in found))
