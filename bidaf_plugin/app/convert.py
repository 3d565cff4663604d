"""Rewrite an archive of allennlp-models' BiDAF as one of this plugin's, which gives the same answers faster."""

import argparse
from pathlib import Path

from bidaf_plugin.app.output import refuse_to_overwrite
from bidaf_plugin.corpora.writing import replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", metavar="ARCHIVE", type=Path, help="a model.tar.gz, or its run folder")
    parser.add_argument("--output", metavar="FILE.tar.gz", type=Path, required=True)


def run(arguments: argparse.Namespace) -> None:
    from bidaf_plugin.components.archives import write_converted

    refuse_to_overwrite(arguments.output, arguments.archive, arguments.archive / "model.tar.gz")
    with replacing(arguments.output) as partial:
        write_converted(arguments.archive, partial)
