"""Flags that several commands share."""

import argparse
import os
from pathlib import Path
from typing import Any

from bidaf_plugin.api import Answerer
from bidaf_plugin.overwriting import model_inputs
from bidaf_plugin.readers.bundled import AUTO, MODEL_KINDS, files_read
from bidaf_plugin.readers.hugging_face.cross_encoder import NO_RERANKER
from bidaf_plugin.readers.hugging_face.locating import KINDS
from bidaf_plugin.tasks.question import parse_settings


def output_path(text: str) -> Path:
    """A shell leaves the `~` of `--output=~/a` as it is."""
    return Path(os.path.expanduser(text))


def positive(text: str) -> int:
    """A flag's value that must be a count."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_package_argument(parser: argparse.ArgumentParser) -> None:
    """Adds --include-package."""
    parser.add_argument(
        "--include-package",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="import a package that registers parts of your own; those in .allennlp_plugins are found without it",
    )


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds --model, --reranker, --threads and --include-package."""
    parser.add_argument(
        "--model", default=AUTO, help=f"{MODEL_KINDS} (default: '{AUTO}', the bundled one for each question's language)"
    )
    add_reranker_arguments(parser)
    add_package_argument(parser)


def add_reranker_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds --reranker and --threads."""
    parser.add_argument("--reranker", help=f"a cross-encoder in place of the bundled one: {KINDS}; or '{NO_RERANKER}'")
    parser.add_argument("--threads", metavar="N", type=int, help="worker threads (default: one for each core)")


def load_answerer(arguments: argparse.Namespace) -> Answerer:
    """As those flags say."""
    return Answerer.load(getattr(arguments, "model", AUTO), arguments.threads, reranker=arguments.reranker)


def model_files(arguments: argparse.Namespace) -> list[Path]:
    """What those flags make a command read, and so what it must not overwrite."""
    names = filter(None, (getattr(arguments, "model", AUTO), arguments.reranker))
    return [file for name in names for path in files_read(name) for file in model_inputs(path)]


def add_index_argument(parser: argparse.ArgumentParser, purpose: str) -> None:
    """Adds --index."""
    parser.add_argument("--index", metavar="FILE", help=f"an index from `bidaf index`, {purpose}")


def add_within_argument(parser: argparse.ArgumentParser) -> None:
    """Adds --within."""
    parser.add_argument("--within", metavar="PATH", help="search only this folder or file of the index")


def add_selection_arguments(parser: argparse.ArgumentParser, note: str = "") -> None:
    """Adds --exclude, --include and --encoding."""
    for flag, text in (
        ("--exclude", "leave out the files and folders that match, such as 'drafts' or '*.csv'"),
        ("--include", "also read the source code, settings or logs that match, such as '*.log'"),
    ):
        parser.add_argument(flag, metavar="GLOB", action="append", default=[], help=f"{text}; repeatable{note}")
    parser.add_argument(
        "--encoding", metavar="NAME", help=f"of text that is not UTF-8, such as cp1252 or gb18030{note}"
    )


def selection_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those flags, as the keywords of `Index.update` and `Answerer.ask`."""
    return {key: getattr(arguments, key) for key in ("exclude", "include", "encoding")}


def add_answer_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the decoding flags, and --within."""
    add_within_argument(parser)
    parser.add_argument("--top-k", metavar="N", type=int, default=1, help="list the N best answers")
    parser.add_argument(
        "--threshold",
        metavar="SCORE",
        type=float,
        help="give no answer if the best score is lower (default: the model's own for documents, 0 for a passage)",
    )
    parser.add_argument(
        "--max-answer-tokens", metavar="N", type=int, help="the maximum answer length (default: the model's)"
    )


def answer_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags as a question's keys. They are checked here, before any work is done."""
    return parse_settings(
        {key: getattr(arguments, key) for key in ("top_k", "threshold", "max_answer_tokens", "within")}
    )
