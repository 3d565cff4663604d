"""Export a model to ONNX, so that it answers without torch."""

import argparse
import json
import os
from pathlib import Path

from bidaf_plugin.app.commands.options import add_package_argument, output_path
from bidaf_plugin.errors import at_place, needs_transformers
from bidaf_plugin.files.writing import replacing
from bidaf_plugin.overwriting import model_file, model_inputs, refuse_to_overwrite
from bidaf_plugin.readers.bundled import NAMES, archive_path
from bidaf_plugin.readers.hugging_face.locating import checkpoint_folder, is_checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `bidaf export`."""
    parser.add_argument(
        "archive",
        metavar="ARCHIVE",
        help="a model.tar.gz, its run folder, a bundled model's name, hf://ORG/NAME or a Hugging Face folder",
    )
    parser.add_argument(
        "--output", metavar="FILE", type=output_path, help="by default model.onnx.zip beside the archive"
    )
    parser.add_argument(
        "--int8", action="store_true", help="quantise the weights: smaller and faster, and nearly as accurate"
    )
    add_package_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Writes the export, and prints how well it agrees with the archive."""
    is_hugging_face = arguments.archive not in NAMES and is_checkpoint(arguments.archive)
    source, precision = archive_path(arguments.archive), "int8" if arguments.int8 else "fp32"
    source = Path(os.path.abspath(source)) if is_hugging_face else model_file(source)
    beside = Path(source.name) if is_hugging_face or arguments.archive in NAMES else source  # Not inside the package.
    output = arguments.output or beside.with_name(beside.name.removesuffix(".tar.gz") + ".onnx.zip")
    refuse_to_overwrite(output, *model_inputs(source))
    with replacing(output) as partial:
        if is_hugging_face:
            difference = {"largest_relative_difference": _export_checkpoint(arguments.archive, partial, precision)}
        else:
            difference = {"largest_probability_difference": _export_archive(arguments.archive, partial, precision)}
        size = partial.stat().st_size
    print(json.dumps({"output": str(output), "precision": precision, "bytes": size} | difference))


def _export_checkpoint(name: str, path: Path, precision: str) -> float:
    with needs_transformers(name):
        import onnx  # noqa: F401  torch's exporter needs it.

        from bidaf_plugin.readers.hugging_face.checkpoint import Checkpoint
    checkpoint = Checkpoint(checkpoint_folder(name), name)
    with at_place(name):
        return checkpoint.export(path, precision)


def _export_archive(name: str, path: Path, precision: str) -> float:
    from bidaf_plugin.components.archives.archives import open_archive
    from bidaf_plugin.components.archives.export import export

    archive = open_archive(name)
    with at_place(name):
        exported, difference = export(archive, precision == "int8", archive_path(name))
    exported.save(path)
    return difference
