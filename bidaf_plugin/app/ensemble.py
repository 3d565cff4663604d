"""Join trained archives into one that answers by the paper's vote."""

import argparse
from pathlib import Path

from bidaf_plugin.app.output import refuse_to_overwrite
from bidaf_plugin.corpora.writing import replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("members", metavar="ARCHIVE", type=Path, nargs="+", help="a model.tar.gz, or its run folder")
    parser.add_argument("--output", metavar="FILE.tar.gz", type=Path, required=True)


def run(arguments: argparse.Namespace) -> None:
    from bidaf_plugin.components.archives import write_ensemble

    members = arguments.members
    refuse_to_overwrite(arguments.output, *members, *(member / "model.tar.gz" for member in members))
    with replacing(arguments.output) as partial:
        write_ensemble(members, partial)
