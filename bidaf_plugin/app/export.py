"""Write a span model as ONNX, to answer without torch."""

import argparse
import json
from pathlib import Path

from bidaf_plugin.app.output import refuse_to_overwrite
from bidaf_plugin.corpora.writing import replacing
from bidaf_plugin.runtime.bundled import NAMES
from bidaf_plugin.text.errors import at_place


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", metavar="ARCHIVE", help="a model.tar.gz, its run folder, 'default' or 'fast'")
    parser.add_argument("--output", metavar="FILE", type=Path, help="by default model.onnx.zip beside the archive")
    parser.add_argument("--int8", action="store_true", help="smaller and faster, and nearly as accurate")


def run(arguments: argparse.Namespace) -> None:
    from bidaf_plugin.components.archives import open_archive
    from bidaf_plugin.components.exporting.export import export

    source = Path(arguments.archive)
    if arguments.archive not in NAMES and source.is_dir():
        source /= "model.tar.gz"
    output = arguments.output or source.with_name(source.name.removesuffix(".tar.gz") + ".onnx.zip")
    refuse_to_overwrite(output, source)
    archive = open_archive(arguments.archive)
    with at_place(arguments.archive):
        exported, difference = export(archive, arguments.int8)
    with replacing(output) as partial:
        exported.save(partial)
    report = {"output": str(output), "precision": exported.precision, "bytes": output.stat().st_size}
    print(json.dumps(report | {"largest_probability_difference": difference}))
