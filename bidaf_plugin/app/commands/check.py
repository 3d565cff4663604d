"""Report on a data file: its format, counts and lengths, and each repaired or unusable answer."""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from bidaf_plugin.answering.json_line import json_line
from bidaf_plugin.app.output import printable
from bidaf_plugin.corpora.example import Example, TaskKind
from bidaf_plugin.corpora.formats import read_each, read_source
from bidaf_plugin.corpora.gold import FOR_AN_INDEX, identify_gold
from bidaf_plugin.corpora.source import BadRecord, Source
from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import check_size
from bidaf_plugin.overwriting import refuse_to_overwrite, skipping_output
from bidaf_plugin.text.alignment import Ambiguous, Unusable, locate
from bidaf_plugin.text.tokens import is_blank, tokenize

_QUANTILES = {"shortest": 0.0, "median": 0.5, "95th percentile": 0.95, "longest": 1.0}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf check`."""
    parser.add_argument("file", metavar="FILE", help="a file, folder, glob or URL")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(arguments: argparse.Namespace) -> None:
    """Prints what the data file holds."""
    refuse_to_overwrite(None, arguments.file)
    report = check(arguments.file)
    print(json_line(report, sys.stdout.encoding) if arguments.json else "\n".join(map(printable, _lines(report))))
    if unreadable := report["counts"].get("unreadable"):
        raise InputError(f"{unreadable:,} records cannot be read, and training would stop at the first")


def check(path: str) -> dict[str, Any]:
    """Reads the whole file, and counts its questions and their faults."""
    formats: Counter[str] = Counter()
    counts = Counter(dict.fromkeys(("questions", "passages", "answers", "unanswerable"), 0))
    lengths: dict[str, Counter[int]] = defaultdict(Counter)
    findings = []
    passage = None

    def read(source: Source) -> Iterator[tuple[Example, TaskKind | None] | BadRecord]:
        file_format = identify_gold(source)
        name = file_format.name.replace("JSON Lines", "Parquet") if source.is_parquet else file_format.name
        formats[f"{name} ({file_format.task.value} questions)"] += 1
        task = None if file_format is FOR_AN_INDEX else file_format.task  # Its answers have no passage to be found in.
        for example in read_source(source, file_format):
            yield example if isinstance(example, BadRecord) else (example, task)

    for item in read_each(path, read, skipping_output(None)):
        if isinstance(item, BadRecord):
            findings.append({"outcome": "unreadable", "id": item.id, "place": None, "reason": item.message})
            continue
        example, task = item
        tokenizer = "cloze" if task is TaskKind.CLOZE else "simple"
        texts = [("question", example.question), *(("answer", label.text) for label in example.labels)]
        if task and example.passage != passage:
            texts.append(("passage", passage := example.passage))
        for kind, text in texts:
            counts[f"{kind}s"] += 1
            lengths[kind][0 if is_blank(text) else len(tokenize(text, tokenizer))] += 1
        counts["unanswerable"] += not example.labels and not example.unlabelled
        for outcome, reason in _findings(example, task):
            findings.append({"outcome": outcome, "id": example.id, "place": example.place, "reason": reason})
    counts.update(finding["outcome"] for finding in findings)
    tokens = {kind: _quantiles(counted) for kind, counted in lengths.items()}
    return {"formats": formats, "counts": counts, "tokens": tokens, "findings": findings}


def _findings(example: Example, task: TaskKind | None) -> Iterator[tuple[str, str]]:
    try:
        check_size(example.question, [example.passage], example.options)
    except InputError as error:
        yield "unreadable", str(error)
    if example.unlabelled:
        yield "unlabelled", example.unlabelled
    if is_blank(example.question):
        yield "unusable", "the question is blank"
    if example.is_excerpt:
        yield "excerpt", "the passage is only the text around the answer"
    for text, _ in example.labels if task is TaskKind.CLOZE else ():
        if text not in tokenize(example.passage, "cloze").words():
            yield "unusable", f"{text} is not in the passage" + (" as a word" if text in example.passage else "")
    for text, offset in example.labels if task is TaskKind.SPAN else ():
        answer, found = repr(text if len(text) < 50 else text[:47] + "..."), locate(example.passage, text, offset)
        if isinstance(found, Unusable):
            yield "unusable", f"{answer}: {found.reason}"
        elif isinstance(found, Ambiguous):
            yield "ambiguous", f"{answer}: no offset, and it occurs {len(found.spans)} times"
        elif found.repair:
            yield "repaired", f"{answer}: {found.repair}; it stands at {found.start}"


def _quantiles(counted: Counter[int]) -> dict[str, int]:
    lengths = sorted(counted)
    up_to = list(zip(lengths, accumulate(map(counted.__getitem__, lengths)), strict=True))
    return {
        name: next(n for n, count in up_to if count >= share * counted.total()) for name, share in _QUANTILES.items()
    }


def _lines(report: dict[str, Any]) -> Iterator[str]:
    for finding in report["findings"]:
        place = f"{finding['place']} (id {finding['id']}): " if finding["place"] else ""
        yield f"{finding['outcome']}: {place}{finding['reason']}"
    # The summary comes last, where a long list leaves it on the screen.
    for name, files in report["formats"].items():
        yield f"format: {name}" + (f", {files:,} files" if files > 1 else "")
    yield from (f"{name}: {count:,}" for name, count in report["counts"].items())
    for kind, quantiles in report["tokens"].items():
        yield f"{kind} tokens: " + ", ".join(f"{name} {length:,}" for name, length in quantiles.items())
