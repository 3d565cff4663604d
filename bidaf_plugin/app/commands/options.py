"""Flags that several commands share."""

import argparse
import os
from pathlib import Path
from typing import Any

from bidaf_plugin.runtime.bundled import AUTO, MODEL_KINDS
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
    """Adds --model, --threads and --include-package."""
    parser.add_argument(
        "--model", default=AUTO, help=f"{MODEL_KINDS} (default: '{AUTO}', the bundled one for each question's language)"
    )
    parser.add_argument("--threads", metavar="N", type=int, help="worker threads (default: one for each core)")
    add_package_argument(parser)


def add_index_argument(parser: argparse.ArgumentParser, purpose: str) -> None:
    """Adds --index."""
    parser.add_argument("--index", metavar="FILE", help=f"an index from `bidaf index`, {purpose}")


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


def add_answer_arguments(parser: argparse.ArgumentParser, threshold: float | None) -> None:
    """Adds the decoding flags. A `threshold` of None stands for the model's own."""
    default = "the model's own" if threshold is None else threshold
    parser.add_argument("--top-k", metavar="N", type=int, default=1, help="list the N best answers")
    parser.add_argument(
        "--threshold",
        metavar="SCORE",
        type=float,
        default=threshold,
        help=f"give no answer if the best score is lower (default: {default})",
    )
    parser.add_argument(
        "--max-answer-tokens", metavar="N", type=int, help="the maximum answer length (default: the model's)"
    )


def answer_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags as a question's keys. They are checked here, before any work is done."""
    return parse_settings({key: getattr(arguments, key) for key in ("top_k", "threshold", "max_answer_tokens")})
