"""Makes a trained run one of the package's models: an archive, and an int8 export that shares its large matrices.

python -m recipes.bundle runs/chinese chinese -o '{"model.threshold": 0.1, "model.head.max_answer_tokens": 128}'
python -m recipes.bundle runs/match_lstm_small models/match_lstm.tar.gz --in-bytes

A path in place of the name gets the archive alone.
"""

import argparse
import gzip
import json
import zlib
from pathlib import Path
from typing import Any

import torch
from allennlp.common.params import with_overrides
from allennlp.models.archival import CONFIG_NAME, archive_model

from bidaf_plugin.components.archives.archives import open_archive, write_in_bytes
from bidaf_plugin.components.archives.export import export
from bidaf_plugin.components.storage.unpacking import WEIGHTS_NAME, read_config, unpacked
from bidaf_plugin.readers.bundled import NAMES, archive_path, exported_path
from bidaf_plugin.readers.exported import ExportedModel, SharedArchive
from bidaf_plugin.readers.shared_weights import read_tensors

_GZIP = 16 + zlib.MAX_WBITS


def write_archive(run: Path, archive: Path, overrides: dict[str, Any], in_bytes: bool) -> None:
    with unpacked(run) as folder:
        config = with_overrides(read_config(folder, run), overrides)
        # A limit that shortened validation would make `allennlp evaluate` score only part of a user's file.
        config["validation_dataset_reader"].pop("max_instances", None)
        (folder / CONFIG_NAME).write_text(json.dumps(config, indent=2), encoding="ascii")
        archive_model(folder, WEIGHTS_NAME, archive)
    if in_bytes:
        write_in_bytes(archive, archive)
    # Weights hardly repeat, so gzip's search for repeats makes the file 3% larger than coding each byte does.
    packer = zlib.compressobj(wbits=_GZIP, memLevel=9, strategy=zlib.Z_RLE)
    archive.write_bytes(packer.compress(gzip.decompress(archive.read_bytes())) + packer.flush())


def write_thin_export(model: ExportedModel, archive: Path, exported: Path) -> None:
    """The export without the matrices of bytes that the archive holds."""
    with unpacked(archive) as folder:
        stored = torch.load(folder / WEIGHTS_NAME, map_location="cpu").values()
    rows = {each.numpy().tobytes(): len(each) for each in stored if each.dtype == torch.int8}
    tensors = read_tensors(archive)
    shared = {member: rows[content] for member, content in tensors.items() if content in rows}
    model.save(exported, SharedArchive(archive.name, tensors, shared))
    if ExportedModel.load(exported).networks != model.networks:
        raise SystemExit(f"{exported} does not load as it was saved")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("run", type=Path)
    parser.add_argument("name", help=f"one of {', '.join(NAMES)}, or a path")
    parser.add_argument("-o", "--overrides", type=json.loads, default={}, help="decoding settings, as a JSON object")
    parser.add_argument("--in-bytes", action="store_true", help="round the trained matrices, as for a transformer")
    arguments = parser.parse_args()
    name = arguments.name
    paths = (archive_path(name), exported_path(name)) if name in NAMES else (Path(name),)
    write_archive(arguments.run, paths[0], arguments.overrides, arguments.in_bytes)
    if name in NAMES:
        write_thin_export(export(open_archive(paths[0]), int8=True)[0], *paths)
    for path in paths:
        print(f"{path.name}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
