"""Convert an allennlp-models BiDAF archive to this plugin's format, which gives the same answers faster."""

import argparse
from pathlib import Path

from bidaf_plugin.app.commands.options import add_package_argument, output_path
from bidaf_plugin.files.writing import replacing
from bidaf_plugin.overwriting import model_file, refuse_to_overwrite
from bidaf_plugin.readers.bundled import archive_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf convert`."""
    parser.add_argument("archive", metavar="ARCHIVE", type=Path, help="a model.tar.gz, or its run folder")
    parser.add_argument("--output", metavar="FILE.tar.gz", type=output_path, required=True, help="the new archive")
    add_package_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Writes the converted archive."""
    refuse_to_overwrite(arguments.output, model_file(archive_path(arguments.archive)))
    from bidaf_plugin.components.archives.archives import write_converted

    with replacing(arguments.output) as partial:
        write_converted(arguments.archive, partial)
