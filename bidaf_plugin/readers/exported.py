"""The file that `bidaf export` writes: a zip of JSON and ONNX graphs. It holds no pickle and no code.

`model.json` is the manifest. A network has a `vocabulary.json`, and either one graph, `network.onnx`, or two:
`encode.onnx` takes one text to its states, and `read.onnx` takes the texts' states to the logits.
An ensemble's networks lie in the folders 0/, 1/ and so on.
A bundled export may have gaps in its graphs, which the archive beside it fills: see `shared_weights`.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bidaf_plugin.errors import InputError
from bidaf_plugin.limits import MAX_UNPACKED_BYTES, check_limit
from bidaf_plugin.readers.bundled import NAMES, archive_path, exported_path
from bidaf_plugin.readers.manifest import Manifest
from bidaf_plugin.readers.protocols import DEFAULT_THRESHOLD, Traits
from bidaf_plugin.readers.retrievers import Bm25Retriever
from bidaf_plugin.readers.shared_weights import cut, read_tensors, restored
from bidaf_plugin.tasks.span import SpanTask
from bidaf_plugin.text.languages import vocabulary_language
from bidaf_plugin.text.scripts import vocabulary_script

FORMAT = "bidaf-plugin-onnx"
FORMAT_VERSION = 2


class ExportedNetwork(NamedTuple):
    """`words` and `pieces` are in the order of their ids. `piece_tokenizer` is a tokenizer's JSON."""

    graphs: dict[str, bytes]
    words: list[str]
    pieces: list[str]
    piece_tokenizer: str | None = None


class SharedArchive(NamedTuple):
    """An archive's file name and `tensors`, and the number of `rows` of each that an export may leave out."""

    name: str
    tensors: Mapping[str, bytes]
    rows: Mapping[str, int]


@dataclass(frozen=True)
class ExportedModel:
    """`networks` are named by their folder, which is "" for a single model."""

    manifest: Manifest
    precision: str
    networks: dict[str, ExportedNetwork]

    def save(self, path: Path, archive: SharedArchive | None = None) -> None:
        settings = {"format": FORMAT, "format_version": FORMAT_VERSION, "precision": self.precision}
        graphs = {folder: list(network.graphs) for folder, network in self.networks.items()}
        members: dict[str, str | bytes] = {"model.json": ""}
        cuts = {}
        for folder, network in self.networks.items():
            vocabulary = {key: value for key, value in network._asdict().items() if key != "graphs"}
            members[f"{folder}vocabulary.json"] = json.dumps(vocabulary)
            for name, graph in network.graphs.items():
                members[f"{folder}{name}.onnx"], gaps = cut(graph, *archive[1:]) if archive else (graph, [])
                cuts[folder + name] = {"gaps": gaps, "crc32": zlib.crc32(graph)}
        shared = {"shared": {"archive": archive.name, "graphs": cuts}} if archive else {}
        members["model.json"] = json.dumps(settings | self.manifest.to_json() | {"graphs": graphs} | shared, indent=2)
        write_export(path, members)

    @classmethod
    def load(cls, path: Path) -> "ExportedModel":
        with open_export(path) as (file, settings):
            if (version := settings["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path}: has format {version}, which needs a newer bidaf-plugin")
            graphs = {"": ["encode", "read"]} if version == 1 else settings["graphs"]
            networks = {folder: _read_network(file, folder, names) for folder, names in graphs.items()}
            if "shared" in settings:
                _fill_gaps(networks, settings["shared"], path)
            if version == 1:
                settings |= _missing_in_format_1(settings, networks[""])
            return cls(Manifest.from_json(settings), settings["precision"], networks)


@contextmanager
def open_export(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """The zip and its `model.json`. Whatever a damaged file raises in the block becomes an InputError."""
    try:
        with zipfile.ZipFile(path) as file:
            size = sum(member.file_size for member in file.infolist())
            check_limit(f"{path} unpacks to", size, "bytes", MAX_UNPACKED_BYTES)
            yield file, json.loads(file.read("model.json"))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: not a whole model from `bidaf export` ({error})") from None


def bundled_traits(archive: Path | None) -> Traits | None:
    """Those of the bundled export that is made from this archive, if it is a bundled one."""
    name = next((each for each in NAMES if archive and archive.resolve() == archive_path(each)), None)
    if name is None or not exported_path(name).exists():
        return None
    with open_export(exported_path(name)) as (_, settings):
        return Manifest.from_json(settings).traits


def write_export(path: Path, members: Mapping[str, str | bytes]) -> None:
    """Without dates, so that the same model gives the same bytes."""
    with zipfile.ZipFile(path, "w") as file:
        for name, content in members.items():
            file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def _read_network(file: zipfile.ZipFile, folder: str, graph_names: list[str]) -> ExportedNetwork:
    graphs = {name: file.read(f"{folder}{name}.onnx") for name in graph_names}
    return ExportedNetwork(graphs, **json.loads(file.read(f"{folder}vocabulary.json")))


def _fill_gaps(networks: dict[str, ExportedNetwork], shared: dict[str, Any], path: Path) -> None:
    tensors = read_tensors(archive := path.with_name(shared["archive"]))
    for folder, network in networks.items():
        for name, graph in network.graphs.items():
            stored = shared["graphs"][folder + name]
            network.graphs[name] = restored(graph, stored["gaps"], tensors)
            if zlib.crc32(network.graphs[name]) != stored["crc32"]:
                raise InputError(f"{path}: was not made from the {archive.name} beside it")


def _missing_in_format_1(settings: dict[str, Any], network: ExportedNetwork) -> dict[str, Any]:
    """Format 1 held span models only."""
    known = network.pieces or network.words
    script = vocabulary_script(known)
    return {
        "task": {"type": SpanTask.name, **settings["decoder"]},
        "retriever": Bm25Retriever.name,
        "script": script,
        "language": vocabulary_language(known, script),
        "threshold": DEFAULT_THRESHOLD,
    }
