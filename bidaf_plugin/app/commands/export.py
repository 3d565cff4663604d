"""Export a model to ONNX, so that it answers without torch."""

import argparse
import json
from pathlib import Path

from bidaf_plugin.app.commands.options import add_package_argument, output_path
from bidaf_plugin.errors import at_place
from bidaf_plugin.files.writing import replacing
from bidaf_plugin.overwriting import model_file, refuse_to_overwrite
from bidaf_plugin.runtime.bundled import NAMES, archive_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf export`."""
    parser.add_argument("archive", metavar="ARCHIVE", help="a model.tar.gz, its run folder, or a bundled model's name")
    parser.add_argument(
        "--output", metavar="FILE", type=output_path, help="by default model.onnx.zip beside the archive"
    )
    parser.add_argument(
        "--int8", action="store_true", help="quantise the weights: smaller and faster, and nearly as accurate"
    )
    add_package_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Writes the export, and prints how well it agrees with the archive."""
    source = model_file(archive_path(arguments.archive))
    beside = Path(source.name) if arguments.archive in NAMES else source  # Not inside the package.
    output = arguments.output or beside.with_name(beside.name.removesuffix(".tar.gz") + ".onnx.zip")
    refuse_to_overwrite(output, source)
    from bidaf_plugin.components.archives.archives import open_archive
    from bidaf_plugin.components.archives.export import export

    archive = open_archive(arguments.archive)
    with at_place(arguments.archive):
        exported, difference = export(archive, arguments.int8)
    with replacing(output) as partial:
        exported.save(partial)
        size = partial.stat().st_size
    report = {"output": str(output), "precision": exported.precision, "bytes": size}
    print(json.dumps(report | {"largest_probability_difference": difference}))
