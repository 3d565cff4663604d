"""What the commands write is strict JSON, with characters where the stream can carry them."""

import io
import json
import locale
import sys

import pytest
from hypothesis import given

from bidaf_plugin.answering.json_line import json_line
from bidaf_plugin.app import cli
from tests.helpers import ANY_TEXT, allennlp, bidaf

LINES = [
    '{"id": "王", "question": "Who?", "passage": "王", "treshold": 0.5, "title": "a"}',
    '{"id": NaN, "question": "Who?", "passage": "\\ud83d", "treshold": 0.5}',
    '{"id": [Infinity], "question": "Who?", "topk": 2}',
]


def strict(data):
    return [json.loads(line, parse_constant=pytest.fail) for line in data.decode("utf-8").splitlines()]


def assert_answered(data):
    found = [(line["id"], line.get("answer")) for line in strict(data)]
    assert found == [("王", "王"), (None, "\ud83d"), ([None], None)]


@pytest.fixture
def questions(tmp_path):
    (tmp_path / "in.jsonl").write_text("\n".join(LINES), encoding="utf-8")
    return tmp_path / "in.jsonl"


@given(ANY_TEXT)
def test_any_text_is_one_line_that_reads_as_the_escaped_form_does(text):
    value = {"answer": f"{text}\x85\u2028\x9b\u202e"}
    assert strict(json_line(value).encode()) == [json.loads(json.dumps(value))]
    assert not {"\x9b", "\u202e"} & set(json_line(value)) and json_line(value, "gbk") == json.dumps(value)


def test_bidaf_predict_writes_characters_and_warns_once_of_each_misspelt_key(questions, tmp_path, capsys, caplog):
    assert bidaf(capsys, "predict", questions, "--model", "fast", "--output", tmp_path / "out")[0] == 1
    assert '"answer": "王"' in (tmp_path / "out").read_text(encoding="utf-8")
    assert_answered((tmp_path / "out").read_bytes())
    assert [each for each in caplog.messages if "--model chinese" not in each] == [
        f'{questions}, line 1: "treshold" is ignored; did you mean "threshold"?',
        f'{questions}, line 3: "topk" is ignored; did you mean "top_k"?',
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "cp1252", "ascii"])
def test_standard_output_is_utf8_in_any_locale(questions, monkeypatch, encoding):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(data := io.BytesIO(), encoding, write_through=True))
    cli.main(["predict", str(questions), "--model", "fast"])
    assert_answered(data.getvalue())
    assert data.getvalue().isascii() == (encoding != "utf-8")


@pytest.mark.parametrize("encoding", ["UTF-8", "cp936"])
def test_allennlp_predict_writes_characters_in_a_utf8_locale(questions, tiny_archive, tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(locale, "getpreferredencoding", lambda *_: encoding)
    with pytest.warns(UserWarning, match="is ignored; did you mean"):
        allennlp("predict", tiny_archive, questions, "--output-file", tmp_path / "out")
    assert_answered(data := (tmp_path / "out").read_bytes())
    assert data.isascii() == (encoding != "UTF-8")
