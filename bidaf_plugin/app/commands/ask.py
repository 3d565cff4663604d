"""Answer a question from your documents: text, Markdown, HTML, PDF, Office files and more."""

import argparse
import sys
from typing import Any

from bidaf_plugin.api import Answerer
from bidaf_plugin.app.commands.options import (
    add_answer_arguments,
    add_index_argument,
    add_model_arguments,
    add_selection_arguments,
    answer_settings,
    selection_settings,
)
from bidaf_plugin.app.output import printable
from bidaf_plugin.documents.citation import PLACE_KEYS
from bidaf_plugin.errors import InputError
from bidaf_plugin.overwriting import (
    model_file,
    refuse_to_overwrite,
    refuse_to_overwrite_documents,
    refuse_to_overwrite_indexed,
)
from bidaf_plugin.retrieval.index import Index, path_names
from bidaf_plugin.retrieval.indexed_files import STALENESS
from bidaf_plugin.runtime.bundled import files_read
from bidaf_plugin.runtime.json_line import json_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf ask`."""
    parser.add_argument("question", metavar="QUESTION")
    # With nargs="*", argparse would not take paths that follow a flag.
    parser.add_argument("paths", metavar="PATH", nargs="+", help="files, or folders of them").required = False
    add_index_argument(parser, "in place of the paths")
    add_selection_arguments(parser)
    add_model_arguments(parser)
    add_answer_arguments(parser, threshold=None)
    parser.add_argument("--json", action="store_true", help="print the answer's JSON")


def run(arguments: argparse.Namespace) -> None:
    """Prints the answer with its sentence and its place."""
    if bool(arguments.paths) == bool(arguments.index):
        raise InputError("name either the files to read or an --index")
    settings, paths = answer_settings(arguments), path_names(arguments.paths or ())
    refuse_to_overwrite_documents(None, paths)
    refuse_to_overwrite(None, arguments.index, *map(model_file, files_read(arguments.model)))
    if arguments.index:
        refuse_to_overwrite_indexed(None, Index(arguments.index))
    if not arguments.json:
        settings["top_k"] = max(arguments.top_k, 2)  # After an abstention comes the best guess.
    answerer = Answerer.load(arguments.model, arguments.threads)
    result = answerer.ask(
        arguments.question, paths or Index(arguments.index), **settings, **selection_settings(arguments)
    )
    if arguments.json:
        print(json_line(result, sys.stdout.encoding))
        return
    answers = result["answers"]
    if not answers[0]["answer"]:
        print("No good answer was found." + (" The best guess:" if answers[1:] else ""))
    print("\n\n".join(map(_shown, [each for each in answers if each["answer"]][: arguments.top_k])))


def _shown(answer: dict[str, Any]) -> str:
    text = printable(" ".join(answer["answer"].split()))
    bold = f"\033[1m{text}\033[0m" if sys.stdout.isatty() else text
    if "file" not in answer:
        return f"{bold}\n  score {answer['score']:.2f}"
    position = "".join(f", {unit} {answer[unit]}" for unit in PLACE_KEYS if unit in answer)
    heading = f', under "{answer["heading"]}"' if answer["heading"] not in (None, answer.get("sheet")) else ""
    stale = f" (the file {STALENESS[answer['stale']]})" if "stale" in answer else ""
    place = printable(f"{answer['file']}{position}, score {answer['score']:.2f}{heading}{stale}")
    if answer.get("evidence"):
        return f"Evidence: {bold}\n  {place}"
    return f"{bold}\n  {printable(answer['sentence']).replace(text, bold, 1)}\n  {place}"
