"""Combine trained archives into an ensemble that votes as in the BiDAF paper."""

import argparse
from pathlib import Path

from bidaf_plugin.app.commands.options import add_package_argument, output_path
from bidaf_plugin.files.reading import with_wildcards
from bidaf_plugin.files.writing import replacing
from bidaf_plugin.overwriting import model_file, refuse_to_overwrite
from bidaf_plugin.readers.bundled import archive_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf ensemble`."""
    parser.add_argument("members", metavar="ARCHIVE", type=Path, nargs="+", help="a model.tar.gz, or its run folder")
    parser.add_argument("--output", metavar="FILE.tar.gz", type=output_path, required=True, help="the new archive")
    add_package_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Writes one archive that holds all the members."""
    members = list(map(Path, with_wildcards(arguments.members)))
    refuse_to_overwrite(arguments.output, *(model_file(archive_path(member)) for member in members))
    from bidaf_plugin.components.archives.archives import write_ensemble

    with replacing(arguments.output) as partial:
        write_ensemble(members, partial)
