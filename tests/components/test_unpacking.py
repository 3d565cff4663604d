"""Archives that are cut, too large, or reach outside their folder."""

import io
import tarfile
import tempfile

import pytest
from allennlp.predictors import Predictor

from bidaf_plugin import Answerer, InputError
from tests.helpers import DEV, ROOT, allennlp, executable

STORED = ROOT / "fixtures/stored/format_1"


def write_tar(path, *members):
    with tarfile.open(path, "w:gz") as archive:
        for name, fields in members:
            member = tarfile.TarInfo(name)
            for field, value in fields.items():
                setattr(member, field, value)
            archive.addfile(member, io.BytesIO(bytes(member.size)))
    return path


@pytest.mark.parametrize("load", [Answerer.load, Predictor.from_path, lambda path: allennlp("evaluate", path, DEV)])
@pytest.mark.parametrize("kind", ["parent", "absolute", "link", "hard link"])
def test_nothing_is_written_outside_the_folder(load, kind, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    outside = tmp_path / "outside"
    members = {
        "parent": [("../outside", {})],
        "absolute": [(str(outside), {})],
        "link": [("up", {"type": tarfile.SYMTYPE, "linkname": ".."}), ("up/outside", {})],
        "hard link": [("weights.th", {"type": tarfile.LNKTYPE, "linkname": "../a.tar.gz"})],
    }
    with pytest.raises(InputError, match="not a plain file inside"):
        load(write_tar(tmp_path / "a.tar.gz", *members[kind]))
    assert [path.name for path in tmp_path.iterdir()] == ["a.tar.gz"]


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr("bidaf_plugin.components.storage.unpacking.MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr("bidaf_plugin.components.storage.unpacking.MAX_UNPACKED_FILES", 3)
    monkeypatch.setattr("bidaf_plugin.readers.exported.MAX_UNPACKED_BYTES", 1000)
    refusals = {
        write_tar(tmp_path / "a.tar.gz", ("a", {"size": 600}), ("b", {"size": 600})): "1,200 bytes or more",
        write_tar(tmp_path / "b.tar.gz", *((name, {}) for name in "abcd")): "4 files or more",
        STORED / "bidaf.onnx.zip": "bytes; the limit is 1,000",
    }
    for path, message in refusals.items():
        with pytest.raises(InputError, match=message):
            Answerer.load(path)


@pytest.mark.parametrize("name", ["bidaf.tar.gz", "bidaf.onnx.zip"])
def test_a_model_cut_or_damaged_anywhere_gets_a_clear_error(name, tmp_path):
    whole = (STORED / name).read_bytes()
    middle = len(whole) // 2
    damaged = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (damaged, whole[:-1], *(whole[:length] for length in range(0, len(whole), len(whole) // 40))):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=f"{name}: not a whole"):
            Answerer.load(tmp_path / name)


def test_allennlps_own_commands_name_a_cut_archive(tmp_path):
    (tmp_path / "cut.tar.gz").write_bytes((STORED / "bidaf.tar.gz").read_bytes()[:5000])
    result = executable("predict", tmp_path / "cut.tar.gz", "fixtures/questions.jsonl")
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "cut.tar.gz: not a whole AllenNLP archive" in result.stderr
