"""Score predictions as the official SQuAD 1.1, SQuAD 2.0 and CMRC 2018 scorers do."""

import argparse
import json
import logging

from bidaf_plugin.app.commands.options import output_path
from bidaf_plugin.app.output import write_page
from bidaf_plugin.app.reports import error_analysis
from bidaf_plugin.app.reports.error_analysis import Judged
from bidaf_plugin.corpora.example import Example
from bidaf_plugin.corpora.gold import is_gold_file, read_gold
from bidaf_plugin.corpora.predictions import read_cited_files, read_predictions
from bidaf_plugin.errors import InputError
from bidaf_plugin.overwriting import refuse_to_overwrite
from bidaf_plugin.text.scoring import score_exact

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf score`."""
    parser.add_argument("gold", metavar="GOLD", help="a data file in any known format, or a folder, glob or URL")
    parser.add_argument(
        "predictions", metavar="PREDICTIONS", help="a JSON object from id to answer, or the output of `predict`"
    )
    parser.add_argument("--report", metavar="FILE.html", type=output_path, help="also write an error analysis")
    parser.add_argument(
        "--compare", metavar="PREDICTIONS", help="a second predictions file to compare with in the report"
    )


def run(arguments: argparse.Namespace) -> None:
    """Prints the scores, and writes any report."""
    if arguments.compare and not arguments.report:
        raise InputError("--compare adds to the report, so it needs --report")
    refuse_to_overwrite(arguments.report, arguments.gold, arguments.predictions, arguments.compare)
    everything = list(read_gold(arguments.gold))
    examples = [example for example in everything if not example.unlabelled]
    with_files = [example for example in everything if example.files]
    cited = read_cited_files(arguments.predictions) if with_files else {}
    wrong_files = [(each, cited.get(str(each.id))) for each in with_files]
    wrong_files = [(each, file) for each, file in wrong_files if not is_gold_file(file, each.files)]
    right_file = {"right_file": 100 - 100 * len(wrong_files) / len(with_files)} if with_files else {}
    if with_files and not examples and not arguments.report:
        print(json.dumps(right_file | {"total": len(with_files)}))
        return
    if unlabelled := next((example for example in everything if example.unlabelled), None):
        if not examples:
            raise InputError(f"{arguments.gold}: has no gold answers ({unlabelled.unlabelled})")
        count = len(everything) - len(examples)
        logger.warning("%d questions are not scored, first %s: %s", count, unlabelled.place, unlabelled.unlabelled)
    if repeated := len(examples) - len({str(example.id) for example in examples}):
        logger.warning("%s: %d questions repeat an earlier id, and share its prediction", arguments.gold, repeated)
    judged = _judge(everything, arguments.predictions)
    total = error_analysis.summarise("all", judged)

    if arguments.report:
        other = _judge(everything, arguments.compare) if arguments.compare else []
        write_page(
            arguments.report,
            "report.html",
            language="zh" if error_analysis.is_chinese(judged) else "en",
            names=arguments,
            missing={arguments.predictions: _missing(judged), arguments.compare: _missing(other)},
            other_answers={each.example.id: each for each in other},
            wrong_files=wrong_files if with_files else None,
            total=total,
            other_total=other and error_analysis.summarise("all", other),
            tables=error_analysis.tables(judged, other),
            worst=error_analysis.worst(judged),
            overlap=other and error_analysis.overlap(judged, other),
        )
    scores = {"exact_match": total.exact_match, "f1": total.f1}
    if all(example.scorer is score_exact for example in examples):
        scores["accuracy"] = total.exact_match
    print(json.dumps(scores | right_file | {"total": total.questions, "missing": _missing(judged)}))


def _missing(judged: list[Judged]) -> int:
    return sum(each.prediction is None for each in judged)


def _judge(examples: list[Example], name: str) -> list[Judged]:
    predictions = read_predictions(name)
    ids = [str(example.id) for example in examples]
    examples = [example for example in examples if not example.unlabelled]
    if missing := [str(example.id) for example in examples if str(example.id) not in predictions]:
        logger.warning("%s: %d questions have no prediction and score 0, first %r", name, len(missing), missing[0])
    if unknown := sorted(predictions.keys() - ids):
        logger.warning("%s: %d predictions belong to no gold question, first %r", name, len(unknown), unknown[0])
    return [error_analysis.judge(example, predictions.get(str(example.id))) for example in examples]
