"""The questions that the recipes write or make, and the check that is held out from them."""

import random

import pytest

from benchmarks.everyday import figures, is_right, read_texts
from recipes.minimal_pairs import minimal_pairs
from recipes.squad_files import Asked
from recipes.written_questions import FOLDER, faults, in_both_forms, on_passages, read_written

WRITTEN = sorted(FOLDER.glob("*.txt"))


@pytest.mark.parametrize("path", WRITTEN, ids=lambda path: path.stem)
def test_every_written_answer_is_in_its_text(path):
    assert not list(faults(in_both_forms(path)))


def test_an_answer_that_is_not_in_its_text_is_named(tmp_path):
    (path := tmp_path / "a.txt").write_text(
        "===\nBy **Ida**.\n???\nWho? | Ida\nWhen?\nWho else? | Tom\nHow? | **Ida**\n"
    )
    assert [fault.split("'")[1] for fault in faults(in_both_forms(path))] == ["Tom", "Tom", "**Ida**"]


def test_questions_on_another_files_passages_find_them_by_title(tmp_path):
    (path := tmp_path / "a.txt").write_text("===\nMill\n???\nWho? | Ida\nWhen?\n")
    data = [Asked("Dam", "By Tom.", {}), Asked("Mill", "By Ida.", {})]
    found = [(*each[:2], each.record["answers"]) for each in on_passages(path, data)]
    assert found == [("Mill", "By Ida.", [{"text": "Ida"}]), ("Mill", "By Ida.", [])]
    with pytest.raises(ValueError, match="no passage has the title 'Mill'"):
        list(on_passages(path, data[:1]))


def test_no_sentence_of_the_everyday_check_is_trained_on():
    trained = " ".join({each.passage: None for path in WRITTEN for each in read_written(path, False)})
    sentences = [each for text in read_texts() for line in text["text"].splitlines() for each in line.split(". ")]
    assert len(sentences) > 300 and not [each for each in sentences if len(each) > 50 and each in trained]


def test_a_twin_loses_its_answers_sentence_or_has_one_name_swapped():
    passage = "The mill in Elwick was built by Ida. A dam stands in Thorne."
    record = {"id": "a", "question": "Who built it in Elwick?", "answers": [{"text": "Ida", "answer_start": 32}]}
    twins = [twin for _, twin in minimal_pairs([Asked("town", passage, record)] * 30, random.Random(0))]
    expected = {(passage, "Who built it in Thorne?"), ("A dam stands in Thorne.", record["question"])}
    assert {(each.passage, each.record["question"]) for each in twins} == expected
    assert not any(each.record["answers"] for each in twins)


def test_the_everyday_check_counts_right_answers_and_refusals():
    assert is_right("£85 in cash", ["85"]) and not any(is_right(each, ["85"]) for each in ("185", "850", "85 " * 26))
    found = figures(["Ida", "", "Tom", "Ida", "", "Ida"], [["Ida"]] * 4 + [[], []])
    assert found == {"right": 50, "wrongly_refused": 25, "rightly_refused": 50}
