"""Plot a model's attention for one question."""

import argparse
import sys
from importlib.util import find_spec

from bidaf_plugin.answering.answer_json import answer_json
from bidaf_plugin.answering.json_line import json_line
from bidaf_plugin.answering.language_check import LanguageCheck
from bidaf_plugin.answering.routing import bundled_language
from bidaf_plugin.app.commands.options import add_package_argument, output_path
from bidaf_plugin.app.output import write_page
from bidaf_plugin.app.reports import panels
from bidaf_plugin.errors import InputError
from bidaf_plugin.files.reading import read_text
from bidaf_plugin.loading import load_reader
from bidaf_plugin.overwriting import model_file, refuse_to_overwrite
from bidaf_plugin.readers.bundled import AUTO, FOR_LANGUAGE, MODEL_KINDS, NAMES, archive_path, files_read
from bidaf_plugin.readers.network_reader import NetworkReader
from bidaf_plugin.tasks.choice import ChoiceTask
from bidaf_plugin.tasks.question import parse_question
from bidaf_plugin.text.languages import CHINESE
from bidaf_plugin.text.tokens import tokenize

_FORMATS = (".png", ".svg", ".html")
_MAX_TOKENS = {"question": 100, "passage": 1_000}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf explain`."""
    parser.add_argument("--model", help=f"{MODEL_KINDS} (default: 'bidaf', or 'chinese' for Chinese)")
    add_package_argument(parser)
    parser.add_argument("--question", required=True, help="the question")
    passage = parser.add_mutually_exclusive_group(required=True)
    passage.add_argument("--passage", help="the text that holds the answer")
    passage.add_argument("--passage-file", metavar="FILE", help="read the passage from this text file")
    parser.add_argument(
        "--output",
        metavar="FILE",
        type=output_path,
        nargs="+",
        action="extend",
        required=True,
        help=f"one or more files to write: {', '.join(_FORMATS)}",
    )


def run(arguments: argparse.Namespace) -> None:
    """Writes the plots, and prints the answer."""
    passage = read_text(arguments.passage_file) if arguments.passage_file else arguments.passage
    record = {"question": arguments.question, "passage": passage}
    question = parse_question(record)
    language = bundled_language(question.text, passage)
    named = arguments.model or (AUTO if language == CHINESE else "bidaf")
    chosen = FOR_LANGUAGE[language] if named == AUTO else named
    # The bundled English exports lack the vectors from before the contextual layer, so the archives come first.
    model = archive_path(chosen) if chosen in NAMES and find_spec("allennlp") else chosen
    for path in arguments.output:
        refuse_to_overwrite(path, arguments.passage_file, *map(model_file, files_read(chosen)))
        if path.suffix.lower() not in _FORMATS:
            raise InputError(f"{path}: the name must end in one of {', '.join(_FORMATS)}")
    for name, limit in _MAX_TOKENS.items():
        if (length := len(tokenize(record[name], "simple"))) > limit:
            raise InputError(f"the {name} has {length:,} tokens; the limit for a plot is {limit:,}")

    from bidaf_plugin.app.reports.attention_picture import draw_explanation

    if not isinstance(reader := load_reader(model), NetworkReader):
        raise InputError("a Hugging Face model cannot be drawn; use --model bidaf, or one of this plugin's models")
    if isinstance(reader.manifest.task, ChoiceTask):
        raise InputError('a multiple-choice model needs options; use `bidaf predict` with "attention": true')
    LanguageCheck()(reader.traits, question.text, passage)
    explanation = reader.explain(question)
    for path in arguments.output:
        if path.suffix.lower() == ".html":
            write_page(
                path,
                "explanation.html",
                language="zh" if language == CHINESE else "en",
                explanation=explanation,
                verdict=panels.verdict(explanation),
                arithmetic=panels.arithmetic(explanation),
                model=panels.model_line(chosen, explanation),
                words=explanation.passage_words,
                passage=panels.window_text(explanation),
                window_note=panels.window_note(explanation),
                panels=panels.panels(explanation),
                answer_columns=panels.answer_columns(explanation),
                near_answer=panels.columns_near_answer(explanation),
                on_a_phone=panels.columns_near_answer(explanation, panels.COLUMNS_ON_A_PHONE),
                nearest=panels.nearest_table(explanation),
            )
        else:
            draw_explanation(explanation, chosen, path)
    print(json_line(answer_json(question, [explanation.answer]), sys.stdout.encoding))
