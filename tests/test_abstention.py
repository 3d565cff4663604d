"""A model's two thresholds, on the bundled joint reader with other values in its manifest."""

from dataclasses import replace

import pytest

from bidaf_plugin import Answerer
from bidaf_plugin.api import load_pipeline
from bidaf_plugin.runtime.bundled import archive_path, exported_path
from bidaf_plugin.runtime.manifest import Manifest
from bidaf_plugin.runtime.pipeline import Pipeline
from bidaf_plugin.tasks.question import Question

QUESTION, PASSAGE = "Who built the mill?", "Ida Marsh built the mill in 1902."


@pytest.fixture(scope="module")
def pipeline():
    return load_pipeline(exported_path("accurate"))


def with_thresholds(pipeline, threshold=0, no_answer_threshold=1):
    manifest = replace(pipeline.manifest, threshold=threshold, no_answer_threshold=no_answer_threshold)
    return Answerer(Pipeline(manifest, pipeline.backend), threads=1)


def test_it_abstains_when_no_answer_is_likelier_than_its_threshold(pipeline):
    # Whatever probability the starts do not have is that of no answer.
    no_answer = 1 - pipeline.explain(Question(QUESTION, (PASSAGE,))).pointers["p1"].sum()
    below, above = (with_thresholds(pipeline, no_answer_threshold=no_answer * each) for each in (0.9, 1.1))
    abstention, guess = below.answer(QUESTION, PASSAGE, top_k=2, use_model_threshold=True)["answers"]
    assert (abstention["answer"], guess["answer"]) == ("", "Ida Marsh")
    assert abstention["score"] == pytest.approx(no_answer, rel=0.01)
    assert above.answer(QUESTION, PASSAGE, use_model_threshold=True)["answer"] == "Ida Marsh"


@pytest.mark.parametrize("strict", [{"threshold": 1}, {"no_answer_threshold": 0}])
def test_neither_threshold_applies_unasked(pipeline, strict):
    answerer = with_thresholds(pipeline, **strict)
    assert answerer.answer(QUESTION, PASSAGE)["answer"] == answerer(QUESTION, PASSAGE)["answer"] == "Ida Marsh"
    assert answerer(QUESTION, PASSAGE, handle_impossible_answer=True)["answer"] == ""


def test_an_answer_from_documents_depends_on_its_score_alone(pipeline):
    assert with_thresholds(pipeline, no_answer_threshold=0).ask(QUESTION, "fixtures/notes.txt")["answer"] == "Ida Marsh"
    assert with_thresholds(pipeline, threshold=1).ask(QUESTION, "fixtures/notes.txt")["answer"] == ""


def test_an_abstention_shows_the_attention_of_the_best_guess(pipeline):
    answerer = with_thresholds(pipeline, no_answer_threshold=0)
    result = answerer.answer(QUESTION, ["It rains.", PASSAGE], attention=True, use_model_threshold=True)
    assert result["answer"] == "" and "Ida" in result["attention"]["passage_words"]


def test_the_archive_and_the_export_have_the_same_thresholds(pipeline):
    for manifest in (pipeline.manifest, load_pipeline(archive_path("accurate")).manifest):
        assert (manifest.threshold, manifest.no_answer_threshold) == (0.1, 0.5)


def test_a_manifest_without_the_key_never_abstains_by_it(pipeline):
    stored = {key: value for key, value in pipeline.manifest.to_json().items() if key != "no_answer_threshold"}
    assert Manifest.from_json(stored).no_answer_threshold == 1
