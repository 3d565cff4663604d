"""The bundled Chinese model, and the choice of a model by language."""

import json
import pickle
import shutil

import pytest
from fastapi.testclient import TestClient

from bidaf_plugin import Answerer, Index, InputError, loading
from bidaf_plugin.app.server.replies import Limits
from bidaf_plugin.app.server.routes import make_app
from bidaf_plugin.readers.bundled import archive_path, exported_path
from bidaf_plugin.readers.hugging_face.cross_encoder import BundledReranker
from tests.helpers import ROOT, allennlp, bidaf, finetune, json_lines, train

NOTES = ROOT / "fixtures/chinese/notes.txt"
EARLIER = ROOT / "fixtures/stored/format_2_chinese/tuned.tar.gz"
SIMPLIFIED = "云台寺的钟楼由陈国华于1906年设计，高42米。"
TRADITIONAL = "雲臺寺的鐘樓由陳國華於１９０６年設計，高４２米。"
CHINESE = {"question": "钟楼是谁设计的？", "passage": SIMPLIFIED}
ENGLISH = {"question": "Who built the mill?", "passage": "Ida Marsh built the mill in 1902."}
GERMAN = {"question": "Wer hat die Mühle gebaut?", "passage": "Die Mühle wurde von Ida Marsh gebaut und ist alt."}
RUSSIAN = {"question": "Кто построил мельницу?", "passage": "Мельницу построила Ида Марш."}


@pytest.fixture(scope="module")
def auto():
    return Answerer.load(threads=2)


@pytest.mark.parametrize("question", ["钟楼是哪一年设计的？", "鐘樓是哪一年設計的？"])
def test_either_script_gives_one_answer_in_the_passages_own_characters(auto, question):
    plain, other = (auto.answer(question, passage) for passage in (SIMPLIFIED, TRADITIONAL))
    assert (plain["answer"], other["answer"]) == ("1906年", "１９０６年") and plain["score"] == other["score"]


def test_an_english_term_is_a_whole_answer(auto):
    passage = "这个服务用 Python 编写，数据存放在 PostgreSQL 中，默认端口是8080。"
    assert "8080" in auto.answer("默认端口是多少？", passage)["answer"]
    assert auto.answer("数据存放在哪里？", passage)["answer"].startswith("PostgreSQL")


def test_it_abstains_on_another_topic_at_its_own_threshold(auto):
    assert auto("大熊猫主要吃什么？", SIMPLIFIED, handle_impossible_answer=True)["answer"] == ""
    assert auto(CHINESE["question"], SIMPLIFIED, handle_impossible_answer=True)["answer"] == "陈国华"


def test_one_batch_holds_both_languages_and_each_model_is_loaded_once_when_needed(monkeypatch, caplog):
    loaded, load = [], loading.load_reader
    monkeypatch.setattr(loading, "load_reader", lambda name: loaded.append(name) or load(name))
    answerer = Answerer.load(threads=2)
    assert answerer.answer(**CHINESE)["answer"] == "陈国华" and loaded == ["chinese"]
    assert [each["answer"] for each in answerer.answer_batch([ENGLISH, CHINESE] * 4)] == ["Ida Marsh", "陈国华"] * 4
    assert loaded == ["chinese", "accurate"] and not caplog.text
    assert pickle.loads(pickle.dumps(answerer)).answer(**CHINESE)["answer"] == "陈国华"


def test_a_traditional_question_finds_simplified_documents_among_english_ones(auto):
    (index := Index()).update([NOTES, ROOT / "fixtures/notes.txt"])
    found = auto.ask("石橋是誰出資修建的？", index)
    assert "云台寺的僧人" in found["answer"] and found["line"] == 7
    assert auto.ask("Who built the mill?", index)["answer"] == "Ida Marsh"
    assert auto.ask("貨車可以上橋嗎？", index)["evidence"]


@pytest.mark.parametrize(
    "model, record, warning",
    [
        ("fast", CHINESE, "the text is in Chinese, but this model is for English; use `--model chinese`"),
        ("chinese", ENGLISH, "the text is in English, but this model is for Chinese; use `--model accurate`"),
        ("auto", GERMAN, "the text is in a language other than English, but this model is for English, and no bundled"),
        ("auto", RUSSIAN, "the text is in Cyrillic script, but this model is for English, and no bundled"),
        ("auto", CHINESE | {"question": "Who designed the tower?"}, "the question is in English, but the text is in"),
    ],
)
def test_a_language_that_the_model_does_not_read_is_named_once(model, record, warning, tmp_path, capsys, caplog):
    (tmp_path / "questions.jsonl").write_text(f"{json.dumps(record)}\n" * 3)
    status, output, _ = bidaf(capsys, "predict", tmp_path / "questions.jsonl", "--model", model)
    assert status == 0 and caplog.text.count(warning) == 1 and "warnings" not in output
    first, second = TestClient(make_app(Answerer.load(model), Limits())).post("/answer", json=[record] * 2).json()
    assert first["warnings"][0].startswith(warning) and "warnings" not in second


def test_allennlp_predict_answers_with_the_chinese_archive_and_warns_with_an_english_one(tmp_path, caplog):
    (tmp_path / "in.jsonl").write_text(json.dumps(CHINESE))
    allennlp("predict", archive_path("chinese"), tmp_path / "in.jsonl", "--output-file", tmp_path / "out.jsonl")
    assert json_lines(tmp_path / "out.jsonl")[0]["answer"] == "陈国华" and "this model is for" not in caplog.text
    Answerer.load(archive_path("fast")).answer(**CHINESE)
    assert "this model is for English; use `--model chinese`" in caplog.text


@pytest.mark.parametrize("model, warnings", [("fast", 1), ("chinese", 0)])
def test_allennlp_evaluate_warns_once_of_a_language_that_the_model_does_not_read(model, warnings, caplog):
    allennlp("evaluate", archive_path(model), "fixtures/chinese/dev.json", "--batch-size", 4)
    assert caplog.text.count("the text is in Chinese") == warnings


@pytest.mark.parametrize("chinese, script", [(3, "Chinese"), (1, "Latin")])
def test_a_model_that_also_learns_from_english_is_for_the_other_language(chinese, script, tmp_path):
    records = [CHINESE | {"answer": "陈国华"}] * chinese + [ENGLISH | {"answer": "Ida Marsh"}] * (8 - chinese)
    (data := tmp_path / "mixed.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    overrides = {"train_data_path": str(data), "validation_data_path": None, "trainer.num_epochs": 1}
    assert Answerer.load(train("chinese", tmp_path / "run", overrides)).script == script


def test_explain_chooses_the_chinese_model_and_shows_the_passages_own_characters(tmp_path, capsys):
    flags = "--question", CHINESE["question"], "--passage", TRADITIONAL, "--output", tmp_path / "a.svg"
    assert json.loads(bidaf(capsys, "explain", *flags)[1])["answer"] == "陳國華"
    assert ">陳<" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_fine_tuning_starts_from_the_chinese_model(tmp_path):
    data = {"train_data_path": "fixtures/chinese/train.json", "validation_data_path": None}
    tuned = Answerer.load(finetune(tmp_path / "run", "{base:: 'chinese'}", data | {"dataset_reader.max_instances": 4}))
    assert tuned.script == "Chinese" and tuned.answer(CHINESE["question"], TRADITIONAL)["answer"] == "陳國華"


def test_an_archive_tuned_from_the_earlier_chinese_model_can_be_tuned_again(tmp_path):
    cache = f"cache_vectors+:: {{folder: '{tmp_path / 'cache'}'}}"
    settings = f"{{base:: '{EARLIER}', chinese:: true, d:: 4, {cache}}}"
    small = {"model.body.embedder.width": 8, "model.body.embedder.heads": 2, "dataset_reader.max_instances": 4}
    data = {"train_data_path": "fixtures/chinese/train.json", "validation_data_path": None}
    assert Answerer.load(finetune(tmp_path / "run", settings, small | data)).script == "Chinese"


def test_the_reranker_finds_the_passage_with_the_answer_in_either_script():
    texts = ["云台寺的钟楼每天早上六点开放，游客很多。", SIMPLIFIED, "这座石桥由李明设计，长三十米。"]
    reranker = BundledReranker()
    assert reranker.reads(CHINESE["question"]) and not reranker.reads(RUSSIAN["question"])
    logits = reranker.score(CHINESE["question"], texts)
    assert logits[1] > max(logits[0], logits[2]) + 2
    assert reranker.score("鐘樓是誰設計的？", [TRADITIONAL]) == logits[1:2]


def test_the_export_shares_its_weights_with_the_archive_and_says_so_if_they_are_parted(tmp_path):
    exported, archive = exported_path("chinese"), archive_path("chinese")
    assert exported.stat().st_size + archive.stat().st_size < 25e6
    with pytest.raises(InputError, match=r"chinese\.tar\.gz is missing or damaged.*`bidaf export`"):
        Answerer.load(shutil.copy(exported, tmp_path))
    shutil.copy(archive_path("fast"), tmp_path / archive.name)
    with pytest.raises(InputError, match=r"chinese\.onnx\.zip: "):
        Answerer.load(tmp_path / exported.name)
