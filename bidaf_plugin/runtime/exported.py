"""The file that `bidaf export` writes: a zip of two ONNX graphs and JSON. It holds no pickle and no code.

`encode.onnx` takes one side's words to its states. `read.onnx` takes both sides' states to the logits.
"""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

from bidaf_plugin.decoding.answers import SpanDecoder
from bidaf_plugin.text.errors import InputError
from bidaf_plugin.text.limits import MAX_UNPACKED_BYTES, check_limit
from bidaf_plugin.text.windows import Windowing

FORMAT = "bidaf-plugin-onnx"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class ExportedModel:
    """`words` and `pieces` are in the order of their ids."""

    windowing: Windowing
    decoder: SpanDecoder
    precision: str
    words: list[str]
    pieces: list[str]
    encode: bytes
    read: bytes

    def save(self, path: Path) -> None:
        settings = {"format": FORMAT, "format_version": FORMAT_VERSION, "precision": self.precision}
        settings |= {"windows": asdict(self.windowing), "decoder": self.decoder._asdict()}
        members: dict[str, str | bytes] = {
            "model.json": json.dumps(settings, indent=2),
            "vocabulary.json": json.dumps({"words": self.words, "pieces": self.pieces}),
            "encode.onnx": self.encode,
            "read.onnx": self.read,
        }
        with zipfile.ZipFile(path, "w") as file:
            for name, content in members.items():
                file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    @classmethod
    def load(cls, path: Path) -> "ExportedModel":
        try:
            with zipfile.ZipFile(path) as file:
                size = sum(member.file_size for member in file.infolist())
                check_limit(f"{path} unpacks to", size, "bytes", MAX_UNPACKED_BYTES)
                settings = json.loads(file.read("model.json"))
                if settings["format_version"] > FORMAT_VERSION:
                    raise InputError(
                        f"{path}: has format {settings['format_version']}, which needs a newer bidaf-plugin"
                    )
                vocabulary = json.loads(file.read("vocabulary.json"))
                return cls(
                    Windowing(**settings["windows"]),
                    SpanDecoder(**settings["decoder"]),
                    settings["precision"],
                    vocabulary["words"],
                    vocabulary["pieces"],
                    file.read("encode.onnx"),
                    file.read("read.onnx"),
                )
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: not a whole model from `bidaf export` ({error})") from None
