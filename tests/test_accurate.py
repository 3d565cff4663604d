"""The bundled joint reader."""

import pytest

from bidaf_plugin import Answerer
from bidaf_plugin.components.archives.archives import open_archive
from bidaf_plugin.readers.bundled import FOR_LANGUAGE, archive_path, exported_path
from tests.helpers import config, train

PASSAGE = "Ida Marsh built the mill in 1902. It closed in 1960, because the river had been diverted."


@pytest.fixture(scope="module")
def answerer():
    return Answerer.load("accurate")


def test_the_length_of_a_ruled_line_does_not_change_the_score(answerer):
    short, long = (answerer.answer("Who built the mill?", f"{'-' * n}\n{PASSAGE}")["score"] for n in (8, 79))
    assert short == long


@pytest.mark.parametrize("mark", ["❤️", "⚠️", "👩‍🔧", "\ufffd", "\xad", "\x1b"], ids=ascii)
def test_a_character_that_the_tokenizer_drops_does_not_draw_the_answer_to_itself(answerer, mark):
    passage = f"{mark} Lunch is on Friday at the Red Lion. Bring cash, since they take no cards. See you there {mark}"
    assert answerer.answer("Where do we eat?", passage)["answer"].removeprefix("the ") == "Red Lion"


@pytest.mark.parametrize(
    "question, answer",
    [
        ("Who built the mill?", "Ida Marsh"),
        ("who biult the mill", "Ida Marsh"),
        ("when did the mill cloes", "1960"),
        ("why did the mill close", "the river had been diverted"),
        ("Who built the bridge?", ""),
        ("How much did the mill cost?", ""),
        ("What is the capital of Peru?", ""),
    ],
)
def test_by_its_own_thresholds_it_answers_only_what_the_passage_says(answerer, question, answer):
    assert answerer.answer(question, PASSAGE, use_model_threshold=True)["answer"] == answer


def test_it_abstains_only_when_asked_to(answerer):
    assert answerer.answer("How much did the mill cost?", PASSAGE)["answer"]


def test_it_fits_in_30_megabytes():
    assert archive_path("accurate").stat().st_size + exported_path("accurate").stat().st_size < 30e6


def test_its_archive_scores_every_question_of_a_file():
    assert open_archive(archive_path("accurate")).validation_dataset_reader.max_instances is None


def test_fine_tuning_starts_from_it_by_default(tmp_path):
    assert config("finetune")["model"]["pretrained_file"] == FOR_LANGUAGE["English"] == "accurate"
    tuned = train("finetune", tmp_path / "run", {"validation_data_path": None, "dataset_reader.max_instances": 4})
    assert Answerer.load(tuned).answer("Who built the mill?", PASSAGE)["answer"] == "Ida Marsh"
