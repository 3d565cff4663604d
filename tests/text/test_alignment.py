import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bidaf_plugin.text.alignment import Ambiguous, Located, Unusable, locate
from bidaf_plugin.text.tokens import is_blank, tokenize


@pytest.mark.parametrize(
    "passage, answer, offset, start, repair",
    [
        ("Tom saw Tom.", "Tom", 8, 8, None),
        ("Japanese tea", "Japan", 0, 0, None),
        (" Mei sang.", " Mei", 0, 1, "white space around the answer"),
        ("Mei met Omar here.", " Omar", 7, 8, "white space around the answer"),
        ("Mei met Omar here.", "Omar ", 8, 8, "white space around the answer"),
        ("Mei met Omar here.", "Omar", 9, 8, "wrong offset"),
        ("Mei met Omar here.", "Omar", 500, 8, "wrong offset"),
        ("Mei met Omar here.", "here", -5, 13, "negative offset"),
        ("Mei met Omar here.", "here", None, 13, None),
        ("Idaho is where Ida lives.", "Ida", None, 15, None),
        ("Tom left early, and then Tom came.", "Tom", 24, 25, "wrong offset"),
        ("🎉🎉🎉🎉 go go go", "go", 9, 5, "wrong offset"),  # UTF-16 units
        ("éééééééé go go", "go", 17, 9, "wrong offset"),  # UTF-8 bytes
        ("a\r\nb\r\nIda, Ida", "Ida", 9, 11, "wrong offset"),  # counted without the CRs
        ("a\nb\nIda, Ida", "Ida", 6, 4, "wrong offset"),  # counted with CRs that are gone
        ("他在北京工作。", "北京", 0, 2, "wrong offset"),
    ],
)
def test_an_answer_with_one_reading_is_found(passage, answer, offset, start, repair):
    assert locate(passage, answer, offset) == Located(start, start + len(answer.strip()), repair)


def test_letter_case_and_spacing_are_forgiven_last():
    assert locate("by Ida\n Marsh.", "ida marsh", 3) == Located(3, 13, "other letter case or spacing")
    assert locate("May we? In may.", "may", None) == Located(11, 14, None)


@pytest.mark.parametrize(
    "passage, answer, offset, reason",
    [
        ("Mei met Omar.", "Oslo", 4, "not in the passage"),
        ("Mei met Omar.", " ", 3, "blank"),
        ("It started.", "art", 0, "part of a word"),
        ("Tom saw Tom.", "Tom", 4, "several times"),
        ("Tom saw Tom and went home for the night.", "Tom", 30, "several times"),
    ],
)
def test_nothing_is_guessed(passage, answer, offset, reason):
    result = locate(passage, answer, offset)
    assert isinstance(result, Unusable) and reason in result.reason


@given(st.text(), st.text(min_size=1), st.text())
def test_a_right_label_keeps_its_place_and_its_tokens_cover_it(before, answer, after):
    assume(not is_blank(answer) and "\ufeff" not in answer and "\u200b" not in answer)
    passage = before + answer + after
    start, end, _ = locate(passage, answer, len(before))
    assert passage[start:end] == answer.strip() and len(before) <= start < len(before + answer)
    tokens = tokenize(passage)
    first, last = tokens.covering(start, end)
    assert tokens.starts[first] <= start < tokens.ends[first] and tokens.starts[last] < end <= tokens.ends[last]


def test_a_repeated_answer_with_no_offset_is_ambiguous():
    assert locate("Tom saw Tom.", "Tom", None) == Ambiguous(((0, 3), (8, 11)))
    assert locate("哈哈哈", "哈哈", None) == Ambiguous(((0, 2), (1, 3)))


def test_several_words_that_were_marked_a_few_letters_short_are_found():
    assert locate("Clean hands matter.", "Clean hands mat", 2) == Located(0, 15, "the answer cuts a word in two")
