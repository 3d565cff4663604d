"""One threshold decides, in every interface."""

from dataclasses import replace

import pytest

from bidaf_plugin import Answerer
from bidaf_plugin.answering.finding import SEARCH_THRESHOLD
from bidaf_plugin.answering.pipeline import Pipeline
from bidaf_plugin.loading import load_pipeline, load_reader
from bidaf_plugin.readers.bundled import NAMES, archive_path
from bidaf_plugin.tasks.question import Question

QUESTION, PASSAGE = "Who built the mill?", "Ida Marsh built the mill in 1902."


@pytest.fixture(scope="module")
def reader():
    return load_reader("accurate")


@pytest.fixture
def strict(reader, monkeypatch):
    monkeypatch.setattr(reader, "traits", replace(reader.traits, threshold=1))
    return Answerer(Pipeline(lambda question, text: reader, None), threads=1)


def test_a_passage_gets_the_best_guess_unless_the_models_threshold_is_asked_for(strict):
    assert strict.answer(QUESTION, PASSAGE)["answer"] == strict(QUESTION, PASSAGE)["answer"] == "Ida Marsh"
    assert strict(QUESTION, PASSAGE, handle_impossible_answer=True)["answer"] == ""
    abstention, guess = strict.answer(QUESTION, PASSAGE, top_k=2, use_model_threshold=True)["answers"]
    assert (abstention["answer"], guess["answer"]) == ("", "Ida Marsh")
    assert abstention["score"] == pytest.approx(1 - guess["score"])


def test_documents_get_the_models_threshold_unless_another_is_given(strict):
    result = strict.ask(QUESTION, "fixtures/notes.txt")
    assert (result["answer"], result["start"], result["context_offset"]) == ("", None, None)
    assert "Ida Marsh" in result["context"] and result["file"] == "fixtures/notes.txt"
    score = strict.ask(QUESTION, "fixtures/notes.txt", threshold=0)["score"]
    answers = [strict.ask(QUESTION, "fixtures/notes.txt", threshold=score + each)["answer"] for each in (-1e-6, 1e-6)]
    assert answers == ["Ida Marsh", ""]


def test_a_bundled_model_is_stricter_on_a_text_that_it_reads_whole_than_on_a_search():
    answerer, question = Answerer.load("accurate"), "Who built the bridge?"
    passage = "Ida Marsh built the mill in 1902. It closed in 1960, because the river had been diverted."
    assert answerer.answer(question, passage)["score"] < SEARCH_THRESHOLD < answerer.threshold
    assert answerer.answer(question, passage, use_model_threshold=True)["answer"] == ""
    pipeline, asked = load_pipeline("accurate", None), Question(QUESTION, (PASSAGE + " It rains." * 600,))
    assert pipeline.find(asked, None)[2].threshold == SEARCH_THRESHOLD


def test_an_abstention_shows_the_attention_of_the_best_guess(strict):
    result = strict.answer(QUESTION, ["It rains.", PASSAGE], attention=True, use_model_threshold=True)
    assert result["answer"] == "" and "Ida" in result["attention"]["passage_words"]


def test_a_bundled_archive_has_the_threshold_and_the_calibration_of_its_export():
    assert load_reader(archive_path("fast")).traits == load_reader("fast").traits


@pytest.mark.parametrize("name", NAMES)
def test_every_bundled_model_is_calibrated_and_refuses_a_code_that_the_text_lacks(name):
    question, text = "What triggers warning {}?", "Warning T-310 is triggered by a weak battery. It clears by itself."
    if name == "chinese":
        question, text = "什么会触发{}警告？", "电池电量不足会触发T-310警告。充电后警告会自动消失。"
    answerer = Answerer.load(name)
    known, unknown = (answerer.answer(question.format(each), text)["score"] for each in ("T-310", "T-320"))
    assert unknown < answerer.threshold < known
